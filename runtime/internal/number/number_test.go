package number

import (
	"math"
	"testing"
)

func checkExtremes[T Ordered](t *testing.T, least, greatest T) {
	t.Helper()
	if lo, hi := Extremes[T](); lo != least || hi != greatest {
		t.Errorf("%T goes from %v to %v, not from %v to %v", lo, lo, hi, least, greatest)
	}
}

func TestExtremes(t *testing.T) {
	checkExtremes[int8](t, math.MinInt8, math.MaxInt8)
	checkExtremes[int64](t, math.MinInt64, math.MaxInt64)
	checkExtremes[uint16](t, 0, math.MaxUint16)
	checkExtremes(t, float32(math.Inf(-1)), float32(math.Inf(1)))
}
