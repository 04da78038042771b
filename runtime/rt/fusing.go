package rt

import (
	"fmt"
	"os"
)

// RefuseFusing ends the process if a rewritten package, or the runtime, was
// compiled with fused multiply-add. Where the compiler fuses depends on the shape
// of the code, so the modes and the rank counts would give different bits.
// multiplyAdd is the package's own x*y + z.
func RefuseFusing(path string, multiplyAdd func(x, y, z float64) float64) struct{} {
	culprit := "package " + path
	if !fuses(multiplyAdd) {
		if !fuses(ownMultiplyAdd) {
			return struct{}{}
		}
		culprit = "the runtime"
	}
	fmt.Fprintf(os.Stderr, "commopt: %s was compiled with fused multiply-add, so results would depend on the number of ranks; "+
		"build with -gcflags=all=-d=fmahash=qn, and add -d=fmahash=qn to any other -gcflags\n", culprit)
	os.Exit(1)
	return struct{}{}
}

func ownMultiplyAdd(x, y, z float64) float64 { return x*y + z }

// fuses takes a product that rounds to 1. Inlined, it would be folded to a constant.
//
//go:noinline
func fuses(multiplyAdd func(x, y, z float64) float64) bool {
	return multiplyAdd(1+0x1p-30, 1-0x1p-30, -1) != 0
}
