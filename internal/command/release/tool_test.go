package release

import "testing"

func TestToolKnowsItsCheckout(t *testing.T) {
	if dir := Tool().Dir; !IsCheckout(dir) {
		t.Errorf("the tool takes %q for its checkout", dir)
	}
}
