package ft

import (
	"math/cmplx"
	"slices"
	"testing"
)

func TestVerifyRefuses(t *testing.T) {
	c := Classes["S"]
	for _, factor := range []complex128{1 + 1e-11, cmplx.NaN()} {
		sums := slices.Clone(c.Checksums)
		if sums[Steps-1] *= factor; c.Verify(sums) == nil {
			t.Errorf("the checksum %v passes", sums[Steps-1])
		}
	}
}
