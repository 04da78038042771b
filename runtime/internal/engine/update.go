package engine

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
)

// An Op is a kind of update.
type Op int

// The kinds of update. Append is the Set of a list.
const (
	Set Op = iota
	Add
	Min
	Max

	Append = Set
	opBits = 2
)

// An update is the start of one logged change, as it is kept and as it travels. Its value follows.
type update struct {
	thread int
	target int // a position above an Op
}

func (u *update) position() int { return u.target >> opBits }
func (u *update) op() Op        { return Op(u.target & (1<<opBits - 1)) }

// A log is some updates, one after the other.
type log struct {
	bytes  []byte
	stride int
}

func logStride(valueSize int) int { return element.SizeOf[update]() + (valueSize+7)&^7 }

func (l log) len() int { return len(l.bytes) / l.stride }

func (l log) at(k int) *update { return (*update)(unsafe.Pointer(&l.bytes[k*l.stride])) }

func (l log) cut(lo, hi int) log { return log{l.bytes[lo*l.stride : hi*l.stride], l.stride} }

// value returns that of the k-th update. One that has no size must not point past the log.
func (l log) value(k int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(l.at(k)), min(element.SizeOf[update](), l.stride-1))
}

// inThreadOrder calls apply with all the updates of the logs, ordered by
// thread. A thread's updates are all in one log, and keep their order.
func inThreadOrder(logs []log, apply func(log)) {
	// A log is ascending but for where its threads were interleaved, so merge
	// its ascending runs.
	var heap []logRun
	for _, l := range logs {
		start, n := 0, l.len()
		for k := 1; k <= n; k++ {
			if k == n || l.at(k).thread < l.at(k-1).thread {
				heap = append(heap, logRun{l.cut(start, k), k - start, len(heap)})
				start = k
			}
		}
	}
	for k := len(heap)/2 - 1; k >= 0; k-- {
		siftDown(heap, k)
	}
	for len(heap) > 1 {
		top, next := &heap[0], &heap[1]
		if len(heap) > 2 && heap[2].before(next) {
			next = &heap[2]
		}
		n, limit := 1, max(next.at(0).thread, top.at(0).thread+1)
		for n < top.n && top.at(n).thread < limit {
			n++
		}
		apply(top.cut(0, n))
		if top.log, top.n = top.cut(n, top.n), top.n-n; top.n == 0 {
			*top, heap = heap[len(heap)-1], heap[:len(heap)-1]
		}
		siftDown(heap, 0)
	}
	if len(heap) == 1 {
		apply(heap[0].log)
	}
}

type logRun struct {
	log
	n, order int
}

func (r *logRun) before(s *logRun) bool {
	a, b := r.at(0).thread, s.at(0).thread
	return a < b || a == b && r.order < s.order
}

func siftDown(heap []logRun, k int) {
	for child := 2*k + 1; child < len(heap); k, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(&heap[child]) {
			child++
		}
		if !heap[child].before(&heap[k]) {
			return
		}
		heap[k], heap[child] = heap[child], heap[k]
	}
}
