package rt

import (
	"math"
	"testing"
)

func TestFusingIsToldFromRounding(t *testing.T) {
	if !fuses(math.FMA) {
		t.Error("a fused multiply-add goes unnoticed")
	}
	// The conversion forces a rounding on every platform.
	if fuses(func(x, y, z float64) float64 { return float64(x*y) + z }) {
		t.Error("a rounded product is taken for a fused one")
	}
}
