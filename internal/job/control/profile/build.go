package profile

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// A Build describes the binary that ran, well enough to plan its source again.
type Build struct {
	Package  string    `json:"package"` // the main package's import path
	Tags     string    `json:"tags"`
	Disabled string    `json:"disable"`
	Time     time.Time `json:"time,omitzero"`
	Cores    int       `json:"cores"` // that it could use
}

// ThisBuild describes the running binary.
func ThisBuild() Build {
	b := Build{Cores: runtime.NumCPU()}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Package = info.Path
		for _, setting := range info.Settings {
			if setting.Key == "-tags" {
				b.Tags = setting.Value
			}
		}
	}
	if path, err := os.Executable(); err == nil {
		// Reproducible builds date every file alike, long ago.
		if info, err := os.Stat(path); err == nil && info.ModTime().Year() > 2000 {
			b.Time = info.ModTime().UTC()
		}
	}
	return b
}

// A Source is a file of the program as it was when the job ended.
type Source struct {
	File   string `json:"file"`
	Digest string `json:"sha256"`
	Edited bool   `json:"editedSinceBuild,omitempty"`
}

// Digest identifies a source text, whichever line endings its checkout has.
func Digest(text []byte) string {
	sum := sha256.Sum256(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
	return hex.EncodeToString(sum[:])
}

// EditedSince reports whether a file was modified between a known time and now.
func EditedSince(file string, built time.Time) bool {
	info, err := os.Stat(file)
	return err == nil && !built.IsZero() && info.ModTime().After(built) && !info.ModTime().After(time.Now())
}

// sourcesOf describes the Go files beside those of the lines, where they are at hand.
func sourcesOf(lines []Line, built time.Time) []Source {
	var folders []string
	for _, line := range lines {
		if filepath.IsAbs(line.File) {
			folders = append(folders, filepath.Dir(line.File))
		}
	}
	slices.Sort(folders)
	sources := []Source{}
	for _, folder := range slices.Compact(folders) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			file := filepath.Join(folder, entry.Name())
			if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || !strings.HasSuffix(file, ".go") {
				continue
			}
			if text, err := os.ReadFile(file); err == nil {
				sources = append(sources, Source{filepath.ToSlash(file), Digest(text), EditedSince(file, built)})
			}
		}
	}
	return sources
}
