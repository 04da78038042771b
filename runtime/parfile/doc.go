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
// them and in any layout. An error gives the file, the line or element, and the cause
// of the first fault. [errors.Is] finds fs.ErrNotExist, fs.ErrPermission and [ErrComplex] in it.
// docs/reference/formats.md describes the formats and their limits.
//
// A call that reads takes a layout, which makes a domain of the size that the file turns
// out to have. Pass par.Block, par.Cyclic, par.Block2 or a function of your own, as the
// example of [ReadNPY2] does.
//
// A file that is written has the same bytes on any number of ranks, and appears whole or
// not at all. The ranks have to share its folder.
//
// # Who reads what
//
// This package owns the distribution, and the syntax of the formats is in internal.
// Each rank reads 1 MiB of a plain file at a time, and sends what it finds to the owners.
// Writing is the reverse. Rank 0 alone reads gzip, which is known by its contents, text with
// a byte-order mark, and pipes; it deals them out to be parsed by all. An array from a pipe,
// and the rows of a matrix, are made only when the file has proved to be as long as its
// header says. To write VTK, an array that is laid out by owner is first copied into blocks,
// which takes a second share of it.
package parfile

import (
	"errors"
)

// ErrComplex is wrapped by the error of a call that finds complex numbers, and
// has a real type to put them in.
var ErrComplex = errors.New("the numbers are complex")
