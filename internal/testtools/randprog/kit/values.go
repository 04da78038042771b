package kit

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/commopt/commopt/runtime/par"
)

// ErrRange is what threads fail with.
var ErrRange = errors.New("a value is out of range")

// Pair makes one value of an Extremum's results.
func Pair[T any](index int, v T) string { return fmt.Sprint(index, ": ", v) }

// Shape returns how an array or a domain prints, without the layout, which depends on the ranks.
func Shape(data fmt.Stringer) string {
	text := data.String()
	return text[:strings.LastIndex(text, ", ")]
}

// Copied returns an array after copying another into it.
func Copied[A interface{ Copy(A) }](into, from A) A {
	into.Copy(from)
	return into
}

// Digest gives all ranks a checksum of the values that one of them has.
func Digest[T any](w *par.World, values []T) uint32 {
	sum := par.NewSum[uint32](w)
	par.For(par.Block(w, w.Size()), func(int) {
		if len(values) > 0 {
			sum.Put(crc32.ChecksumIEEE(fmt.Append(nil, values)))
		}
	})
	return sum.Take()
}
