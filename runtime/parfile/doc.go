// Package parfile moves data between files and par's arrays and lists. It reads and writes
// NumPy's .npy and tables in CSV or TSV, reads Matrix Market files and edge lists, each plain
// or gzipped, and writes VTK's files for ParaView.
//
//	a, err := parfile.ReadMatrix[float64](w, "1138_bus.mtx", par.Block)
//	...
//	err = parfile.WriteNPY(w, "x.npy", x)
//
// Every call is collective. The ranks share the work, and none holds more than
// its part. The result, or the error, is the same on all ranks, on any number of
// them and in any layout. docs/reference/formats.md is the manual.
//
// This package owns the distribution. The syntax of the formats is in internal.
package parfile

import (
	"errors"
)

// ErrComplex is wrapped by the error of a call that finds complex numbers, and
// has a real type to put them in.
var ErrComplex = errors.New("the numbers are complex")
