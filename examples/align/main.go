// Align finds the best local alignment of two sequences, by the method of Smith and Waterman.
//
//	commopt run -n 4 ./examples/align human.fasta mouse.fasta
//	commopt run -n 4 ./examples/align -n 10000
//
// Each file has one sequence, in FASTA format. Without files, two related ones are generated.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/commopt/commopt/examples/align/sequence"
	"github.com/commopt/commopt/runtime/par"
)

var (
	letters = flag.Int("n", 300, "letters in a generated sequence")
	timed   = flag.Bool("time", false, "print the seconds that the alignment takes, on standard error")
)

// fill returns the best score of an alignment that ends after each pair of letters, and where the greatest is.
func fill(w *par.World, a, b []byte) (h *par.Array2[int32], i, j int) {
	rows, columns := len(a)+1, len(b)+1
	d, best := par.Product(par.Block(w, rows), par.Cuts(w, columns)), par.NewArgMax[int32](w)
	h = par.NewArray2[int32](d)
	par.Wavefront2(d.Slice(1, rows, 1, columns), 1, 1, func(i, j int) {
		score := max(0, h.Get(i-1, j-1)+sequence.Score(a[i-1], b[j-1]), h.Get(i-1, j)-sequence.Gap, h.Get(i, j-1)-sequence.Gap)
		h.Set(i, j, score)
		best.Put(i*columns+j, score)
	})
	end, _ := best.Take()
	return h, end / columns, end % columns
}

// reader returns the scores to a traceback. It gathers a square at a time, since each Get would be a message.
func reader(h *par.Array2[int32]) func(i, j int) int32 {
	const side = 32
	var square []int32
	var top, bottom, left, right int
	return func(i, j int) int32 {
		if i < top || i >= bottom || j < left || j >= right {
			rows, columns := h.Dims()
			top, bottom, left, right = max(i-side, 0), min(i+2, rows), max(j-side, 0), min(j+2, columns)
			square = h.GatherSlice(h.Domain().Slice(top, bottom, left, right))
		}
		return square[(i-top)*(right-left)+j-left]
	}
}

func main() {
	flag.Parse()
	par.Main(func(w *par.World) error {
		a, b, err := sequence.Pair(flag.Args(), *letters)
		if err != nil {
			return err
		}
		start := w.Clock()
		h, i, j := fill(w, a, b)
		alignment := sequence.Trace(a, b, i, j, reader(h))
		if took := w.Clock() - start; *timed && w.Rank() == 0 {
			fmt.Fprintln(os.Stderr, "seconds", took.Seconds())
		}
		w.Printf("%s", alignment)
		return nil
	})
}
