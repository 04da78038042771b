package processor

import (
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestEachPlaceHasItsOwnHomeAndStaysUnbound(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after unix.CPUSet
	if err := unix.SchedGetaffinity(0, &before); err != nil {
		t.Skip(err)
	}
	homes := make(map[int]bool)
	for place := range before.Count() {
		core := nthCore(&before, place)
		if homes[core] || !before.IsSet(core) {
			t.Errorf("place %d is at home on core %d", place, core)
		}
		homes[core] = true
		Yielder(place, before.Count())(0)
	}
	if err := unix.SchedGetaffinity(0, &after); err != nil || after != before {
		t.Errorf("the thread was left bound: %v", err)
	}
}
