package load

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Digest stands for all that loading a [Listing] reads.
type Digest struct {
	// Content is the same for two listings only if they load the same syntax and types.
	Content [sha256.Size]byte
	// written changes too when a file is edited and then restored.
	written [sha256.Size]byte
}

// Digest reads the listed files as they are now. If two digests are equal, the files did not change between them.
//
// What go.mod, go.work, vendor, tags and the target decide is in the output of go list:
// which files make up which packages, and in which version of the language.
func (ls *Listing) Digest(ctx context.Context) (Digest, error) {
	ld := ls.loader
	content, written := sha256.New(), sha256.New()
	content.Write(ld.printed)
	// The types of a package may depend on any header that C finds.
	translated, err := ld.runCgo(ctx, func(l *listed) bool { return !l.Standard })
	if err != nil {
		return Digest{}, err
	}
	seen := map[string]bool{}
	for _, l := range ld.all {
		if l.isTestMain() {
			continue
		}
		// Nobody edits these, and they are most of the bytes.
		installed := !l.fromSource() && (l.Standard || ld.g.ModuleCache != "" && strings.HasPrefix(l.Dir, ld.g.ModuleCache+string(filepath.Separator)))
		for _, name := range resolve(l.Dir, slices.Concat(l.GoFiles, l.CgoFiles)) {
			actual, overlaid := ld.g.Overlay[name]
			if !overlaid {
				actual = name
			}
			switch {
			case seen[name]:
			case installed && !overlaid:
				err = stamp(content, actual)
			default:
				if err = stamp(written, actual); err == nil {
					err = hashFile(content, actual)
				}
			}
			if seen[name] = true; err != nil {
				return Digest{}, err
			}
		}
		if len(l.CgoFiles) > 0 && !l.Standard {
			for _, name := range resolve(l.Dir, translated[l.ImportPath]) {
				if !seen[name] {
					if err := hashFile(content, name); err != nil {
						return Digest{}, err
					}
				}
			}
		}
	}
	return Digest{[sha256.Size]byte(content.Sum(nil)), [sha256.Size]byte(written.Sum(nil))}, nil
}

func stamp(hash io.Writer, name string) error {
	info, err := os.Stat(name)
	if err == nil {
		fmt.Fprintln(hash, info.Size(), info.ModTime().UnixNano())
	}
	return err
}

func hashFile(hash io.Writer, name string) error {
	text, err := os.ReadFile(name)
	if err == nil {
		fmt.Fprintln(hash, len(text))
		_, err = hash.Write(text)
	}
	return err
}
