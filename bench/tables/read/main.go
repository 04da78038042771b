// Read reads a table, and prints the seconds that took, the rows, and by how many bytes the largest rank exceeded its share.
//
//	read all|two FILE
package main

import (
	"os"
	"unsafe"

	"github.com/commopt/commopt/bench/internal/trial"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

type all struct {
	ID         int
	A, B, C, D float64
	Count      int32
	Name       [24]byte
}

func read[T any](w *par.World) error {
	start := w.Clock()
	rows, err := parfile.ReadTable[T](w, os.Args[2], par.Block)
	if err != nil {
		return err
	}
	took := w.Clock() - start
	peak, err := trial.PeakBytes(w.Comm())
	w.Printf("%v %d %v\n", took.Seconds(), rows.Len(), peak-float64(rows.Len()*int(unsafe.Sizeof(*new(T)))/w.Size()))
	return err
}

func main() {
	if os.Args[1] == "all" {
		par.Main(read[all])
	} else {
		par.Main(read[struct{ A, C float64 }])
	}
}
