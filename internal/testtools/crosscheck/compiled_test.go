package crosscheck

import "testing"

// The programs in testdata/compiled try constructs that must not send a block to batched mode.
func TestConstructsThatCompile(t *testing.T) {
	if tally := checkAll(t, savedIn(t, "testdata/compiled")); tally.Compiled != tally.Blocks || tally.Fallbacks > 0 {
		t.Errorf("not all is compiled: %v, %v", tally, tally.Reasons)
	}
}
