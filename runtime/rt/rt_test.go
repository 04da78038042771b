package rt_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/internal/job"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/rt"
)

// The blocks here are written as the rewriter would write them.

var space = rt.Tags("test")

func eachThread(x *rt.Exec, visit func(i, offset int, r *rt.Run)) {
	for _, r := range x.Runs() {
		for k := range r.Len() {
			x.Enter(&r, k)
			visit(r.Index(k), k, &r)
		}
	}
}

func filled(d par.Domain, value func(i int) int) *par.Array[int] {
	a := par.NewArray[int](d)
	rt.Block(space, d, func(i int) { a.Set(i, value(i)) }, func(x *rt.Exec) {
		x.Start()
		view := rt.Write(x, a, rt.Private)
		eachThread(x, func(i, k int, r *rt.Run) { view.From(r)[k] = value(i) })
	})
	return a
}

func identity(i int) int { return i }

func run(t *testing.T, ranks int, body func(w *par.World) error, opts ...par.Option) (stats comm.Stats) {
	t.Helper()
	if err := par.Run(ranks, body, append(opts, par.WithMode(par.Compiled), comm.WithStats(&stats))...); err != nil {
		t.Fatal(err)
	}
	return stats
}

func check(a *par.Array[int], want func(i int) int) error {
	for i, got := range a.Gather() {
		if got != want(i) {
			return fmt.Errorf("element %d is %d, want %d", i, got, want(i))
		}
	}
	return nil
}

func traffic(stats comm.Stats, tag int) (messages int64) {
	for _, arc := range stats.Arcs {
		if arc.Tag == tag {
			messages += arc.Messages
		}
	}
	return messages
}

func TestRepliesInTheWrongOrder(t *testing.T) {
	const n = 40
	isReply := func(e job.Envelope, tag int) bool {
		return e.Tag == tag && node.Context(e.Context)&(node.Par|node.Service) == node.Par
	}
	var held atomic.Int64
	// The two replies have one size and type, so only their tags tell them apart.
	// Tag 1 is also that of the final Gather, which tag 2 has released by then.
	hold := job.WithHold(func(e job.Envelope) bool {
		if isReply(e, 1) {
			held.Add(1)
		}
		return isReply(e, 1)
	}, func(held, delivered job.Envelope) bool {
		return isReply(delivered, 2) && delivered.From == held.From && delivered.To == held.To
	})
	run(t, 2, func(w *par.World) error {
		d := par.Block(w, n)
		a, c, b := filled(d, identity), filled(d, func(i int) int { return 1000 * i }), par.NewArray[int](d)
		rt.Block(space, d, func(int) { t.Error("the original ran") }, func(x *rt.Exec) {
			x.Start()
			mirror := func(want []rt.Wants) { eachThread(x, func(i, _ int, _ *rt.Run) { want[0].At(n - 1 - i) }) }
			first, second := rt.Gather(x, 1, a, 1, mirror), rt.Gather(x, 2, c, 1, mirror)
			first.Wait()
			second.Wait()
			view, as, cs := rt.Write(x, b, rt.Private), stream(first), stream(second)
			eachThread(x, func(_, k int, r *rt.Run) { view.From(r)[k] = as() - cs() })
		})
		return check(b, func(i int) int { return -999 * (n - 1 - i) })
	}, hold)
	if held.Load() < 2 {
		t.Errorf("%d replies were held back, want one for each rank", held.Load())
	}
}

// permute sets b[i] to a[index[i]], by a schedule.
func permute(b, a, index *par.Array[int], inspections *int) {
	rt.Block(space, b.Domain(), func(i int) { b.Set(i, a.Get(index.Get(i))) }, func(x *rt.Exec) {
		x.Start()
		replies := rt.Schedule(x, 3, a, 1, rt.Contents(index), func(want []rt.Wants) {
			*inspections++
			indices := rt.Read(x, index)
			eachThread(x, func(_, k int, r *rt.Run) { want[0].At(indices.From(r)[k]) })
		})
		replies.Wait()
		view, values := rt.Write(x, b, rt.Distinct(a, b)), stream(replies)
		eachThread(x, func(_, k int, r *rt.Run) { view.From(r)[k] = values() })
	})
}

func TestScheduleLastsUntilItsIndicesChange(t *testing.T) {
	const n = 30
	stats := run(t, 3, func(w *par.World) error {
		d, inspections := par.Cyclic(w, n), 0
		a, b, index := filled(d, identity), par.NewArray[int](d), filled(d, func(i int) int { return (i + 1) % n })
		for range 10 {
			permute(b, a, index, &inspections)
			a, b = b, a
		}
		index.Set(0, 0) // on one rank only
		permute(a, a, index, &inspections)
		if inspections != 2 {
			return fmt.Errorf("%d inspections, want 2", inspections)
		}
		return check(a, func(i int) int { return (i + 10 + min(i, 1)) % n })
	}, comm.WithJitter(1))
	if stats.Fences != 2 {
		t.Errorf("%d fences, want one for each inspection", stats.Fences)
	}
}

// One arc takes turns between a schedule that holds and one that never does, so
// an owner's push may set out before its answer to a slower rank's last request.
func TestPushDoesNotPassForAnEarlierReply(t *testing.T) {
	const n = 12
	reversed := func(i int) int { return n - 1 - i }
	for seed := range uint64(20) {
		run(t, 3, func(w *par.World) error {
			var a, b, index [2]*par.Array[int]
			for k, d := range []par.Domain{par.Block(w, n), par.Cyclic(w, n)} {
				a[k], b[k], index[k] = filled(d, identity), par.NewArray[int](d), filled(d, reversed)
			}
			for range 6 {
				a[0].Set(0, 0)
				index[1].Set(0, n-1)
				permute(b[1], a[1], index[1], new(int))
				permute(b[0], a[0], index[0], new(int))
			}
			return errors.Join(check(b[0], reversed), check(b[1], reversed))
		}, comm.WithJitter(seed))
	}
}

// shift sets b[i] to a[i+by].
func shift(b, a *par.Array[int], d par.Domain, by int) {
	rt.Block(space, d, func(i int) { b.Set(i, a.Get(i+by)) }, func(x *rt.Exec) {
		x.Start()
		halo := rt.Push(x, 4, a, rt.At(x.I().Plus(by)))
		view := rt.Write(x, b, rt.Distinct(a, b))
		halo.Wait()
		eachThread(x, func(i, k int, r *rt.Run) { view.From(r)[k] = halo.Get(i + by) })
	})
}

func TestUnchangedDataIsSentOnce(t *testing.T) {
	stats := run(t, 4, func(w *par.World) error {
		d := par.Block(w, 20)
		a, b := filled(d, identity), par.NewArray[int](d)
		rt.Prefetch(space, func() par.Domain { return d.Slice(0, 19) }, func(x *rt.Exec) {
			x.Start()
			rt.Push(x, 4, a, rt.At(x.I().Plus(1)))
		})
		for range 5 {
			shift(b, a, d.Slice(0, 19), 1)
		}
		a.Set(5, -1)
		shift(b, a, d.Slice(0, 19), 1)
		return check(b, func(i int) int {
			if i == 4 {
				return -1
			}
			return (i + 1) % 20
		})
	})
	if got := traffic(stats, 4); got != 2*3 || stats.Fences != 0 {
		t.Errorf("%d messages and %d fences, want one message per neighbour for each of two versions", got, stats.Fences)
	}
}

func TestOneWayPushCannotRunAhead(t *testing.T) {
	const half, steps = 1 << 17, 40 // a megabyte a step
	var consumed, lead atomic.Int64
	run(t, 2, func(w *par.World) error {
		d := par.Block(w, 2*half)
		a, b := filled(d, identity), par.NewArray[int](d)
		for step := range int64(steps) {
			a.Set(half, int(step))
			shift(b, a, d.Slice(0, half), half)
			if w.Rank() == 0 {
				consumed.Store(step)
			} else {
				lead.Store(max(lead.Load(), step-consumed.Load()))
			}
		}
		return nil
	})
	if lead.Load() > 12 {
		t.Errorf("the sender was %d megabytes ahead", lead.Load())
	}
}

func TestBroadcastGoesDownATree(t *testing.T) {
	const ranks = 50
	for _, all := range []bool{false, true} {
		stats := run(t, ranks, func(w *par.World) error {
			d := par.Block(w, ranks)
			a, lo, hi := filled(d, identity), 7, 7
			if all {
				lo, hi = 0, ranks-1
			}
			var got []int
			rt.Block(space, d, func(int) {}, func(x *rt.Exec) {
				x.Start()
				halo := rt.Push(x, 5, a, rt.At(x.Range(lo, hi)))
				halo.Wait()
				for i := lo; i <= hi; i++ {
					got = append(got, halo.Get(i)-i)
				}
			})
			if slices.Max(got) != 0 || slices.Min(got) != 0 {
				return fmt.Errorf("the values are off by %v", got)
			}
			return nil
		}, comm.WithJitter(2))
		fromOwner := 0
		for _, pair := range stats.Pairs {
			if pair.From == 7 {
				fromOwner += int(pair.Messages)
			}
		}
		if !all && (traffic(stats, 5) != ranks-1 || fromOwner != 4) {
			t.Errorf("%d messages, %d of them from the owner", traffic(stats, 5), fromOwner)
		}
	}
}

func TestScatterInClosedFormNeedsNoFence(t *testing.T) {
	const n, steps = 20, 5
	stats := run(t, 4, func(w *par.World) error {
		d := par.Block(w, n)
		a := par.NewArray[int](d)
		for range steps {
			rt.Block(space, d.Slice(0, n-1), func(int) {}, func(x *rt.Exec) {
				x.Start()
				rt.Scatter(x, 6, a, rt.At(x.I().Plus(1)))
				eachThread(x, func(i, _ int, _ *rt.Run) { par.Add(a.At(i+1), i+1) })
			})
		}
		return check(a, func(i int) int { return steps * i })
	}, comm.WithJitter(3))
	if got := traffic(stats, 6); got != 3*steps || stats.Fences != 0 {
		t.Errorf("%d messages and %d fences, want one message per neighbour and step", got, stats.Fences)
	}
}

func TestViewOfAnotherLayout(t *testing.T) {
	stats := run(t, 3, func(w *par.World) error {
		a := filled(par.Block(w, 14), identity)
		rt.Block(space, par.Cyclic(w, 16), func(int) {}, func(x *rt.Exec) {
			x.Start()
			view := rt.Write(x, a, rt.Private)
			eachThread(x, func(i, k int, r *rt.Run) {
				if i < 14 {
					view.InRange(r)[k] *= 2
				}
			})
		})
		return check(a, func(i int) int { return 2 * i })
	})
	if stats.Fences+stats.Fallbacks != 0 {
		t.Errorf("%d fences and %d fallbacks", stats.Fences, stats.Fallbacks)
	}
}

func TestFailedGuardRunsTheOriginal(t *testing.T) {
	stats := run(t, 2, func(w *par.World) error {
		d := par.Block(w, 6)
		a := filled(d, identity)
		var missing *par.Array[int]
		rt.Block(space, d, func(i int) { a.Set(i, -i) },
			func(x *rt.Exec) { x.Start(rt.Distinct(a, a)) },
			func(x *rt.Exec) { x.Start(rt.Exists(x, missing)) })
		return check(a, func(i int) int { return -i })
	})
	if stats.Fallbacks != 1 {
		t.Errorf("%d fallbacks, want 1", stats.Fallbacks)
	}
}

func TestIndexThatDiffersByRankIsAnError(t *testing.T) {
	err := par.Run(3, func(w *par.World) error {
		d := par.Block(w, 12)
		a := filled(d, identity)
		shift(a, a, d.Slice(0, 9), 1+w.Rank()/2)
		return nil
	}, par.WithMode(par.Compiled))
	if err == nil || !strings.Contains(err.Error(), "disagree") || !strings.Contains(err.Error(), "rt_test.go:") {
		t.Errorf("got %v, want a report of where the ranks disagree", err)
	}
}

// stream returns the values of the first read, one at each call.
func stream[V any](r rt.Replies[V]) func() V {
	table, slots := r.Stream(0)
	next := 0
	return func() V {
		if next++; next > len(slots) {
			slots = r.More(0, next-1, 1)
		}
		return rt.Look(table, slots[next-1])
	}
}
