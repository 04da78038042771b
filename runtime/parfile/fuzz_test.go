package parfile

import (
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

// FuzzReaders looks for a panic, a hang, or an outcome that depends on how a file is divided.
func FuzzReaders(f *testing.F) {
	for _, c := range matrices {
		f.Add(matrixFile(c.text))
	}
	for _, c := range edgeLists {
		f.Add(c[0])
	}
	for _, c := range tables {
		f.Add(c.file)
	}
	for _, c := range vectors {
		f.Add(c.file)
	}
	f.Add(gzipped("1 2\n3 4\n"))
	f.Add(utf16Of("1 2\n3 4\n", true))
	f.Add(npyOf("'|u1'", "(1, 2, 2)", "abcd"))

	// A header may ask for millions of empty rows, which would only slow the search.
	f.Fuzz(func(t *testing.T, contents string) {
		small := func(w *par.World, n int) par.Domain { return lines[len(contents)%len(lines)](w, min(n, 200)) }
		path, readers := fileOf(t, "a", contents), []reader{graph, matrix[int8], rowsOf[point](), rowsOf[[2]name]()}
		if len(contents) > 0 && contents[0] == 0x93 {
			readers = []reader{vector[int16], cube[complex64]}
		}
		for _, read := range readers {
			whole := setting{1, 1 << 16, small}.outcome(t, path, read)
			if divided := (setting{3, 5 + len(contents)/20, small}).outcome(t, path, read); divided != whole {
				t.Errorf("one rank: %s\nthree: %s", whole, divided)
			}
		}
	})
}
