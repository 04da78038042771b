package memory

import (
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const mb = 1 << 20

// A host has so much free at each look, and in the end always the last.
type host struct {
	free      []int64
	untouched int64
	looks     int
	failure   error
}

func (h *host) budget() *Budget {
	room := func() pool {
		h.looks++
		return pool{"the host", 800 * mb, h.free[min(h.looks, len(h.free))-1] * mb}
	}
	return &Budget{ranks: 2, fail: func(err error) { h.failure = err }, system: system{room, func() int64 { return h.untouched * mb }, func() {}}}
}

func TestCommit(t *testing.T) {
	zeros := make([]byte, 20*mb)
	for _, test := range []struct {
		name string
		host
		want string
	}{
		{"room", host{free: []int64{100}, untouched: 20}, ""},
		{"garbage", host{free: []int64{5, 100}, untouched: 20}, ""},
		{"pages that are there", host{free: []int64{5}}, ""},
		{"no room", host{free: []int64{5}, untouched: 20}, "the host has 5.0 MiB free of 800.0 MiB for 2 ranks, and this rank needs 20.0 MiB more"},
		{"another rank takes it", host{free: []int64{32, 4}, untouched: 20}, "the host has 4.0 MiB free of 800.0 MiB for 2 ranks, and this rank needs 12.0 MiB more"},
	} {
		synctest.Test(t, func(t *testing.T) {
			if got := test.budget().Commit(zeros); got != test.want {
				t.Errorf("%s: got %q, want %q", test.name, got, test.want)
			}
		})
	}
	h := host{free: []int64{100}}
	b := h.budget()
	for range 40 {
		b.Commit(zeros[:mb])
	}
	if h.looks != 2 {
		t.Errorf("40 small arrays took %d looks, want 2", h.looks)
	}
}

func TestWatch(t *testing.T) {
	zeros := make([]byte, 100*mb)
	for _, test := range []struct {
		name string
		host
		refused bool
	}{
		{"stays empty", host{free: []int64{500}, untouched: 5000}, false},
		{"just fits", host{free: []int64{500, 50}, untouched: 20}, false},
		{"fills", host{free: []int64{500, 300, 50}, untouched: 5000}, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			b := test.budget()
			b.Watch(zeros, func() string { return "an array" })
			time.Sleep(3 * longestPause)
			b.Close()
			if refused := test.failure != nil && strings.Contains(test.failure.Error(), "for an array\n"); refused != test.refused {
				t.Errorf("%s: %v", test.name, test.failure)
			}
		})
	}
	runtime.KeepAlive(zeros)
}
