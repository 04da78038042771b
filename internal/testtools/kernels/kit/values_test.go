package kit

import (
	"math"
	"testing"
)

func TestDifferenceSeesBitsButNotWhichNaN(t *testing.T) {
	type element struct {
		Count int32
		Z     [1]complex128
	}
	of := func(count int32, x float64) []outcome {
		return []outcome{{"u", []element{{}, {count, [1]complex128{complex(1, x)}}}}}
	}
	for _, c := range []struct {
		got, want []outcome
		same      bool
	}{
		{of(1, 2), of(1, 2), true},
		{of(1, math.NaN()), of(1, -math.NaN()), true},
		{of(1, 0), of(1, math.Copysign(0, -1)), false},
		{of(1, 1), of(1, math.Nextafter(1, 2)), false},
		{of(1, math.NaN()), of(2, math.NaN()), false},
	} {
		if d := difference(c.got, c.want); (d == "") != c.same {
			t.Errorf("%v and %v: the difference is %q", c.got, c.want, d)
		}
	}
}
