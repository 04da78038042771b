package callsite

import (
	"reflect"
	"strings"
	"testing"
)

func TestRunsFromOnePlaceAreCountedTogether(t *testing.T) {
	var c Census
	code := func() {}
	run := func(threads int) {
		var o Origin
		o.Capture()
		c.Count(reflect.ValueOf(code).Pointer(), &o, threads)
	}
	for _, threads := range []int{1, 2} {
		run(threads)
	}
	run(10)
	byLine := make(map[int]int64)
	for _, o := range c.Origins() {
		if byLine[o.Calls[1].Line] = o.Threads; !strings.HasPrefix(o.Function, o.Calls[1].Function+".func") || !strings.HasSuffix(o.Calls[1].File, "census_test.go") {
			t.Errorf("got %+v", o)
		}
	}
	if len(byLine) != 2 || byLine[18] != 3 || byLine[20] != 10 {
		t.Errorf("the threads by line are %v", byLine)
	}
}
