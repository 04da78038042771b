package update

import (
	"reflect"
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// newRanks returns each rank's store of an array in contiguous shards.
func newRanks[T any](ranks, n int) (stores []*Store) {
	for rank := range ranks {
		l, t := layout.New(rank, layout.Deal{N: n}.Over(ranks)), element.Plain(element.SizeOf[T]())
		stores = append(stores, NewStore(&element.Shard{Layout: l, Type: t, Data: t.Make(l.Share())}, reflect.TypeFor[T](), 16, nil))
	}
	return stores
}

func endPhase(stores []*Store) {
	received := make([][]Message, len(stores))
	for rank, s := range stores {
		for _, m := range s.Divide(nil) {
			to := m.Peer
			m.Peer = rank
			received[to] = append(received[to], m)
		}
	}
	for rank, s := range stores {
		s.Apply(0, received[rank])
		s.EndPhase()
	}
}

func contents[T any](stores []*Store) (all []T) {
	for _, s := range stores {
		all = append(all, element.As[T](s.shard.Data)...)
	}
	return all
}

func logInt(s *Store, thread, position int, op Op, v int) {
	if s.LogIsFull() {
		s.GrowLog()
	}
	*(*int)(s.Log(thread, position, op)) = v
}

func TestLogsApplyInThreadOrder(t *testing.T) {
	ranks := newRanks[int](2, 2)
	for position := range 2 {
		logInt(ranks[0], 2, position, Add, 1)
		logInt(ranks[1], 1, position, Set, 10)
		logInt(ranks[0], 0, position, Add, 100)
	}
	endPhase(ranks)
	if got := contents[int](ranks); !slices.Equal(got, []int{11, 11}) {
		t.Errorf("got %v, want [11 11]", got)
	}
}

func TestAThreadSeesOnlyItsOwnUpdates(t *testing.T) {
	s := newRanks[int](1, 2)[0]
	for k := range 3 * longChain {
		logInt(s, 0, 1, Add, 1)
		logInt(s, 1, 1, Set, -1)
		seen := []int{10}
		if s.Replay(0, 1, element.ItemsOf(seen)); seen[0] != 11+k {
			t.Fatalf("after %d additions to 10 the thread sees %d", k+1, seen[0])
		}
	}
}

func TestOutboxesCombineAtEveryWidth(t *testing.T) {
	const n = 300
	for _, v := range []int64{1, 1 << 9, 1 << 17, 1 << 33, -1} {
		for _, updates := range []int{5, 4 * n} {
			ranks, want := newRanks[int64](3, n), make([]int64, n)
			for _, s := range ranks {
				o, _ := OpenOutbox[int64](s, Add, Phase{Domain: s.shard.Layout, Threads: updates})
				for k := range updates {
					flat := k * 77 % n
					if want[flat] += v; o.Cells != nil {
						o.Cells[flat] += v
					} else {
						o.Post[Add](flat, v)
					}
				}
			}
			endPhase(ranks)
			if got := contents[int64](ranks); !slices.Equal(got, want) {
				t.Errorf("%d additions of %d give %v", updates, v, got)
			}
		}
	}
}
