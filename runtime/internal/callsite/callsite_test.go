package callsite

import "testing"

func TestAWaitNamesOnlyWhatTheUserWrote(t *testing.T) {
	for callee, want := range map[string]string{"rt.(*Sweep).Next": "a block", "par.(*Array[...]).Gather": "Gather"} {
		s := Stack{{Library + "internal/node.wait", ""}, {Library + callee, ""}, {"main.f", "/m/a.go:3"}}
		if position, got := s.Written(); position != "/m/a.go:3" || got != want {
			t.Errorf("%s: got %s at %s", callee, got, position)
		}
	}
}
