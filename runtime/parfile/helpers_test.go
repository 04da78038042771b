package parfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

type layout1 = func(*par.World, int) par.Domain

func inThrees(w *par.World, n int) par.Domain { return par.BlockCyclic(w, n, 3) }

// uneven has empty pieces, and more or fewer than there are ranks.
func uneven(w *par.World, n int) par.Domain { return par.Cuts(w, n, 0, n/5, n/5, n*2/3) }

// scattered gives each index to a rank at random.
func scattered(w *par.World, n int) par.Domain {
	owners := par.NewArray[int](par.Block(w, n))
	par.For(owners.Domain(), func(i int) { owners.Set(i, par.Random(1).IntN(i, w.Size())) })
	return par.ByOwner(owners)
}

// A setting is a way to read a file, which must make no difference.
type setting struct {
	ranks, chunk int
	layout       layout1
}

var settings = []setting{{1, 1 << 16, par.Block}, {2, 1, par.Cyclic}, {3, 7, par.Block}, {4, 40, inThrees}, {3, 64, uneven}, {3, 32, scattered}}

// A reader describes what it has read.
type reader func(w *par.World, path string, layout layout1) (string, error)

// outcome returns a reader's description or error, which all ranks have to share.
func (s setting) outcome(t testing.TB, path string, read reader) string {
	t.Helper()
	defer func(before int) { chunkBytes = before }(chunkBytes)
	chunkBytes = s.chunk
	got := make([]string, s.ranks)
	err := par.Run(s.ranks, func(w *par.World) (err error) {
		if got[w.Rank()], err = read(w, path, s.layout); err != nil {
			got[w.Rank()] = strings.Replace(err.Error(), path, "FILE", 1)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for rank := range got {
		if got[rank] != got[0] {
			t.Fatalf("rank 0 has %s, and rank %d has %s", got[0], rank, got[rank])
		}
	}
	return got[0]
}

// expect reads contents, plain and gzipped, in every setting. An error has only to start with want.
func expect(t *testing.T, contents string, read reader, want string) {
	t.Helper()
	for _, contents := range []string{contents, gzipped(contents)} {
		expectOf(t, fileOf(t, "data", contents), settings, read, want)
	}
	if t.Failed() {
		t.Fatalf("the file was %.200q", contents)
	}
}

// expectInTurn is expect for the kth of many cases, which take turns at the settings and at gzip.
func expectInTurn(t *testing.T, k int, contents string, read reader, want string) {
	t.Helper()
	failed := t.Failed()
	expectOf(t, fileOf(t, "data", contents), []setting{settings[0], settings[1+k%2]}, read, want)
	expectOf(t, fileOf(t, "data", gzipped(contents)), settings[1+k%5:][:1], read, want)
	if t.Failed() && !failed {
		t.Logf("the file was %.200q", contents)
	}
}

func expectOf(t *testing.T, path string, settings []setting, read reader, want string) {
	t.Helper()
	first := settings[0].outcome(t, path, read)
	if first != want && (!strings.HasPrefix(want, "FILE: ") || !strings.HasPrefix(first, want)) {
		t.Errorf("got  %.300s\nwant %.300s", first, want)
	}
	for _, s := range settings[1:] {
		if got := s.outcome(t, path, read); got != first {
			t.Errorf("%d ranks: %.300s\nbut at first: %.300s", s.ranks, got, first)
		}
	}
}

func fileOf(t testing.TB, name, contents string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(contents), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(contents string) string {
	var b bytes.Buffer
	z, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = z.Write([]byte(contents))
	z.Close()
	return b.String()
}

func matrix[T par.Number](w *par.World, path string, layout layout1) (string, error) {
	m, err := ReadMatrix[T](w, path, layout)
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf("%dx%d", m.Rows.Len(), m.Cols)
	for i := range m.Rows.Len() {
		text += fmt.Sprint(" ", m.Rows.Row(i))
	}
	return text, nil
}

func graph(w *par.World, path string, layout layout1) (string, error) {
	return graphWith()(w, path, layout)
}

// graphWith lists the edges by their ids or names, with any weight but 1. The second side has primes.
func graphWith(options ...Option) reader {
	return func(w *par.World, path string, layout layout1) (string, error) {
		g, err := ReadGraph(w, path, layout, options...)
		if err != nil {
			return "", err
		}
		var names []string
		for v, id := range g.IDs.Gather() {
			if names = append(names, fmt.Sprint(id)); g.Names != nil {
				names[v] = g.Name(v)
			}
			if g.Left > 0 && v >= g.Left {
				names[v] += "'"
			}
		}
		var text strings.Builder
		fmt.Fprint(&text, names)
		for u, name := range names {
			for _, e := range g.Edges.Row(u) {
				if fmt.Fprintf(&text, " %s>%s", name, names[e.To]); e.Weight != 1 {
					fmt.Fprintf(&text, ":%v", e.Weight)
				}
			}
		}
		return text.String(), nil
	}
}

func vector[T any](w *par.World, path string, layout layout1) (string, error) {
	a, err := ReadNPY[T](w, path, layout)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(a.Gather()), nil
}
