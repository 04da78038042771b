package update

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
