package sharedfile_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/checkpoint"
	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/internal/sharedfile"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

type layout = func(*par.World, int) par.Domain

// write makes a file of the kind that its name says, and returns the error that all ranks get.
func write(t *testing.T, path string, ranks, n int, deal layout) error {
	t.Helper()
	errs := make([]error, ranks)
	err := par.Run(ranks, func(w *par.World) error {
		a, rows := par.NewArray[uint64](deal(w, n)), par.NewLists[uint8](deal(w, min(n, 50)))
		par.For(a.Domain(), func(i int) { a.Set(i, par.Random(1).Uint64(i)) })
		par.For(rows.Domain(), func(i int) {
			for range i % 7 {
				rows.Append(i, uint8(i))
			}
		})
		if strings.Contains(filepath.Base(path), ".npy") {
			errs[w.Rank()] = parfile.WriteNPY(w, path, a)
		} else {
			errs[w.Rank()] = checkpoint.Save(w, path, checkpoint.Value("n", &n), checkpoint.Array("a", &a), checkpoint.Lists("rows", &rows), checkpoint.Array("again", &a))
		}
		return nil
	}, comm.WithSyncSends())
	for _, other := range errs {
		if err != nil || fmt.Sprint(other) != fmt.Sprint(errs[0]) {
			t.Fatalf("the run gave %v, and the ranks %v", err, errs)
		}
	}
	return errs[0]
}

var kinds = []string{"a.ckpt", "a.npy", "a.npy.gz"}

func TestNoPageHasTwoWriters(t *testing.T) {
	for _, kind := range kinds {
		for _, c := range []struct {
			ranks, n    int
			deal        layout
			page, block int64
		}{
			{2, 10_000, par.Block, 4 << 10, 0},
			{3, 150_000, par.Block, 256 << 10, 0},
			{1, 100, par.Block, 64, 64},
			{5, 3, par.Block, 64, 64},
			{3, 333, par.Cyclic, 64, 64},
			{8, 333, par.Block, 512, 512},
		} {
			t.Run(fmt.Sprint(kind, " ", c.ranks, " ", c.n), func(t *testing.T) {
				alone, shared := filepath.Join(t.TempDir(), kind), filepath.Join(t.TempDir(), kind)
				if err := write(t, alone, 1, c.n, par.Block); err != nil {
					t.Fatal(err)
				}
				hosts := sharedfile.Hosts{Page: c.page}
				hosts.Use(t, c.block)
				if err := write(t, shared, c.ranks, c.n, c.deal); err != nil {
					t.Fatal(err)
				}
				want, _ := os.ReadFile(alone)
				got, _ := os.ReadFile(shared)
				if len(want) == 0 || !bytes.Equal(got, want) {
					t.Errorf("%d bytes differ from the %d that one rank writes", len(got), len(want))
				}
				for page := range (int64(len(want)) + c.page - 1) / c.page {
					if hosts.Writes[page] != 1 {
						t.Errorf("page %d was written %d times", page, hosts.Writes[page])
					}
				}
				if c.n > 100_000 && kind != "a.npy.gz" && hosts.Writers != c.ranks {
					t.Errorf("only %d ranks wrote", hosts.Writers)
				}
			})
		}
	}
}

func TestABadFileNeverReplacesAGoodOne(t *testing.T) {
	failOnce := func(failing string) func(string) error {
		return func(op string) error {
			if op != failing {
				return nil
			}
			failing = ""
			return errors.New("no room at " + op)
		}
	}
	for _, kind := range kinds {
		for want, hosts := range map[string]*sharedfile.Hosts{
			"no room at write":             {Page: 64, Fault: failOnce("write")},
			"no room at sync":              {Page: 64, Fault: failOnce("sync")},
			"no room at close":             {Page: 64, Fault: failOnce("close")},
			"the file system has not kept": {Page: 1 << 12}, // larger than a block
		} {
			t.Run(kind+" "+want, func(t *testing.T) {
				path := filepath.Join(t.TempDir(), kind)
				if err := os.WriteFile(path, []byte("good"), 0o666); err != nil {
					t.Fatal(err)
				}
				hosts.Use(t, 64)
				err := write(t, path, 3, 333, par.Block)
				got, _ := os.ReadFile(path)
				if files, _ := os.ReadDir(filepath.Dir(path)); err == nil || !strings.Contains(err.Error(), want) || string(got) != "good" || len(files) != 1 {
					t.Errorf("got %v, %d files and %.20q", err, len(files), got)
				}
			})
		}
	}
}

func TestLinkToAFileThatDoesNotExistYet(t *testing.T) {
	for _, kind := range kinds {
		link, target := filepath.Join(t.TempDir(), kind), filepath.Join(t.TempDir(), "target")
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
		if err := write(t, link, 2, 5, par.Block); err != nil {
			t.Fatal(err)
		}
		written, _ := os.ReadFile(target)
		if to, err := os.Readlink(link); to != target || len(written) == 0 {
			t.Errorf("%s leads to %q (%v), and the target has %d bytes", kind, to, err, len(written))
		}
	}
}
