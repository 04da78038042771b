package optimize

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/cache"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/job/reaper"
)

// Executable returns the binary that target names. If target is one main
// package, or its files, it is rewritten and built into a temporary folder,
// which cleanup removes.
func Executable(ctx context.Context, flags []gocmd.Flag, target []string, disable plan.Optimizations, stderr io.Writer) (binary string, cleanup func(), err error) {
	if gocmd.IsBinary(target[0]) {
		if disable != 0 {
			flags = []gocmd.Flag{{Name: "disable"}}
		}
		binary, err := gocmd.Prebuilt(target[0], flags)
		return binary, func() {}, err
	}

	dir, cleanup, err := reaper.TempDir("commopt-run-")
	if err != nil {
		return "", nil, err
	}
	if binary, err = buildInto(ctx, dir, flags, target, disable, stderr); err != nil {
		cleanup()
		return "", nil, err
	}
	return binary, cleanup, nil
}

// buildInto lets the go command name the binary, and refuse a library. It finds
// the binary of the last such build in its place, and links only if that is out of date.
func buildInto(ctx context.Context, dir string, flags []gocmd.Flag, target []string, disable plan.Optimizations, stderr io.Writer) (string, error) {
	output := gocmd.Flag{Name: "o", Value: dir + string(filepath.Separator)}
	b, err := newBuild(ctx, "build", gocmd.Args{Flags: append(slices.Clip(flags), output), Packages: target}, disable, stderr)
	if err != nil {
		return "", err
	}
	kept, key := cache.In(b.g.BuildCache), cache.KeyOf(append([]string{"binary", b.g.Settings(), disable.String()}, target...)...)
	last, _ := kept.Get(key)
	if err := restore(dir, last); err != nil {
		return "", err
	}
	if err := b.run(ctx, stderr); err != nil {
		return "", err
	}
	built, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	if len(built) > 1 { // the target may name another package than it did
		built = slices.DeleteFunc(built, func(entry fs.DirEntry) bool {
			info, err := entry.Info()
			return err == nil && info.ModTime().Equal(untouched)
		})
	}
	if len(built) != 1 {
		return "", fmt.Errorf("%s matches %d main packages; name one", target[0], len(built))
	}
	binary := filepath.Join(dir, built[0].Name())
	if content, err := os.ReadFile(binary); err == nil {
		if name, old, _ := bytes.Cut(last, []byte{0}); string(name) != built[0].Name() || !bytes.Equal(old, content) {
			kept.Put(key, slices.Concat([]byte(built[0].Name()), []byte{0}, content))
		}
	}
	return binary, nil
}

// untouched is the time of a restored binary. The go command sets that of each binary that it builds or finds up to date.
var untouched = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// restore writes out the binary of an entry, which is its name, a zero and its content.
func restore(dir string, entry []byte) error {
	name, content, ok := bytes.Cut(entry, []byte{0})
	if !ok {
		return nil
	}
	binary := filepath.Join(dir, string(name))
	if err := os.WriteFile(binary, content, 0o777); err != nil {
		return err
	}
	return os.Chtimes(binary, untouched, untouched)
}
