package protocol

import (
	"runtime"
	"slices"
	"testing"
)

func TestSteadyStepAllocatesNothing(t *testing.T) {
	m, a := New[int, int](0, 2), new(Array[int])
	var out Actions[int, int]
	var transfers Transfers[int, int]
	var round Round[int, int]
	m.Create(&out, 1, a, 1)
	written, actions := []uint64{1}, 0
	allocations := testing.AllocsPerRun(1000, func() {
		m.Step(&out, 0)
		transfers.Begin(7, 1, nil)
		round.Add(1, 0, func(place int) int { return place })
		m.Request(&out, Request[int]{From: 1, At: m.Now(), Array: 1, Version: a.Version() + 1})
		m.Updates(&out, 1, m.Now(), m.NextFence(), 0)
		m.Grant(&a.Readers)
		ticket := m.Enter(&out, Verdict{Written: written}, 0, 1)
		m.Replied(&out, ticket.Notice, 1)
		m.FenceUp(&out, Arrival{From: 1, At: m.Now(), Fence: ticket.Fence})
		m.Collect(func(int) {})
		m.Publish(&out, a)
		m.Spend(1, 100)
		m.Credit(&out, 1)
		m.Consume(&out, 1, int(m.window)-messageOverhead)
		actions = len(out.List)
		transfers.End(1)
		round.Take()
		out.Reset()
	})
	if allocations != 0 || actions != 5 {
		t.Errorf("%v allocations and %d actions, want 0 and 5", allocations, actions)
	}
}

// The body carries out its actions while the handler's events reuse the machine's memory.
func TestActionsOutlastLaterEvents(t *testing.T) {
	m := New[int, int](1, 2)
	var first, second Actions[int, int]
	m.Enter(&first, Verdict{Written: []uint64{5, 3, 5}}, 0, 0)
	m.Enter(&second, Verdict{Written: []uint64{8, 9}}, 0, 0)
	if got := first.List[0].Verdict.Written; !slices.Equal(got, []uint64{3, 5}) {
		t.Errorf("the first verdict has become %v", got)
	}
}

func TestArrayLastsUntilItsReadersAreDone(t *testing.T) {
	m := New[*int, int](1, 2)
	var out Actions[*int, int]
	lives := func() bool {
		runtime.GC()
		_, ok := m.Find(1)
		return ok
	}
	a := new(Array[*int])
	m.Create(&out, 1, a, nil)
	m.Grant(&a.Readers)
	ticket := m.Enter(&out, Verdict{}, 0, 0)
	if !lives() {
		t.Error("the array is gone while other ranks may read it")
	}
	if m.FenceDown(&out, ticket.Fence, 0, Verdict{}); lives() {
		t.Error("the array is kept after its fence")
	}
}

func TestFenceNamesWhoHoldsItUp(t *testing.T) {
	m := New[int, int](1, 5)
	m.fanOut = 2
	var out Actions[int, int]
	fence := m.Enter(&out, Verdict{}, 0, 0).Fence
	for _, c := range []struct {
		arrives int
		before  []int
	}{{4, []int{3, 4}}, {3, []int{3}}} {
		if got := m.HoldingUp(fence); !slices.Equal(got, c.before) {
			t.Errorf("held up by %v, want %v", got, c.before)
		}
		m.FenceUp(&out, Arrival{From: c.arrives, Fence: fence, Verdict: Verdict{Alive: c.arrives == 4}})
	}
	if got := m.HoldingUp(fence); !slices.Equal(got, []int{0}) || !out.List[0].Verdict.Alive {
		t.Errorf("held up by %v after %+v, want the parent after a live verdict", got, out.List)
	}
}
