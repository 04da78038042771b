package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

// A padded is a key or a value with padding.
type padded struct {
	Odd bool
	X   float64
}

type tables struct {
	texts  *par.Table[string, padded]
	points *par.Table[padded, int16]
}

// newTables leaves the Puts pending.
func newTables(w *par.World, n, seed int) *tables {
	s := &tables{
		par.NewTable[string](w, func(a, b padded) padded { return padded{a.Odd != b.Odd, max(a.X, b.X)} }),
		par.NewTable[padded](w, func(a, b int16) int16 { return a + b }),
	}
	par.For(par.Block(w, n), func(i int) {
		s.texts.Put(strings.Repeat("é", i*seed%23), padded{true, float64(i)})
		s.points.Put(padded{i%2 == 1, float64(i * seed / 3)}, int16(i))
	})
	return s
}

func (s *tables) items() []Item { return []Item{Table("texts", &s.texts), Table("points", &s.points)} }

func (s *tables) String() (text string) {
	for i := range s.texts.Len() {
		text += fmt.Sprintln(s.texts.Entry(i))
	}
	for i := range s.points.Len() {
		text += fmt.Sprintln(s.points.Entry(i))
	}
	return text
}

func TestTablesOnAnyRanks(t *testing.T) {
	defer func(n int64) { windowBytes = n }(windowBytes)
	windowBytes = 50
	for _, n := range []int{0, 1, 40} {
		var first []byte
		for _, ranks := range []int{1, 3, 4} {
			path := filepath.Join(t.TempDir(), "state")
			run(t, ranks, func(w *par.World) error {
				saved, restored := newTables(w, n, 2), newTables(w, 9, 5)
				if err := errors.Join(Save(w, path, saved.items()...), Restore(w, path, restored.items()...)); err != nil {
					return err
				}
				if got, want := restored.String(), saved.String(); got != want {
					return fmt.Errorf("restored\n%swant\n%s", got, want)
				}
				return nil
			})
			if first == nil {
				first = contents(t, path)
			} else if !bytes.Equal(contents(t, path), first) {
				t.Errorf("%d Puts: %d ranks write other bytes than one", n, ranks)
			}
		}
	}
}

func TestBytesOfATable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	run(t, 2, func(w *par.World) error {
		counts := par.NewTable[string](w, func(a, b int16) int16 { return a + b })
		par.For(par.Block(w, 5), func(i int) { counts.Put([]string{"be", "sea"}[i%2], 1) })
		return Save(w, path, Table("t", &counts))
	})
	const want = "\x03\x00\x02\x00sea\x02\x00be\x03\x00" + `{"name":"t","kind":"table","type":"map[string]int16","shape":[2],"offset":36,"bytes":13,`
	if got := string(contents(t, path)[preambleSize:]); !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATableIsKeptAfterAnError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	run(t, 2, func(w *par.World) error { return Save(w, path, newTables(w, 30, 2).items()...) })
	data := contents(t, path)
	data[preambleSize+1]++
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	run(t, 3, func(w *par.World) error {
		s, missing := newTables(w, 9, 5), (*par.Table[string, padded])(nil)
		before := s.String()
		if err := Restore(w, path, Table("points", &s.points), Table("texts", &s.texts)); !errors.Is(err, ErrDamaged) {
			t.Errorf("got %v, want %v", err, ErrDamaged)
		}
		if err := Restore(w, path, Table("points", &s.texts)); !errors.Is(err, ErrMismatch) {
			t.Errorf("got %v, want %v", err, ErrMismatch)
		}
		if err := Restore(w, path, Table("texts", &missing)); err == nil || !strings.Contains(err.Error(), "make the table") {
			t.Errorf("got %v for a nil table", err)
		}
		if after := s.String(); after != before {
			t.Errorf("the tables have become\n%swant\n%s", after, before)
		}
		return nil
	})
}
