package update

// inThreadOrder calls apply with all the updates of the logs, ordered by
// thread. A thread's updates are all in one log, and keep their order.
func inThreadOrder(logs []log, apply func(log)) {
	// A log is ascending but for where its threads were interleaved, so merge its ascending runs.
	var runs []log
	var heap []head
	for _, l := range logs {
		start, n := 0, l.len()
		for k := 1; k <= n; k++ {
			if k == n || l.at(k).thread < l.at(k-1).thread {
				runs, heap = append(runs, l.cut(start, k)), append(heap, head{l.at(start).thread, len(runs)})
				start = k
			}
		}
	}
	for k := len(heap)/2 - 1; k >= 0; k-- {
		siftDown(heap, k)
	}
	for len(heap) > 1 {
		run, next := &runs[heap[0].run], heap[1].thread
		if len(heap) > 2 {
			next = min(next, heap[2].thread)
		}
		taken, limit := *run, max(next, heap[0].thread+1)
		for len(run.bytes) > 0 && run.at(0).thread < limit {
			run.bytes = run.bytes[run.stride:]
		}
		apply(log{taken.bytes[:len(taken.bytes)-len(run.bytes)], run.stride})
		if len(run.bytes) > 0 {
			heap[0].thread = run.at(0).thread
		} else {
			heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		}
		siftDown(heap, 0)
	}
	if len(heap) == 1 {
		apply(runs[heap[0].run])
	}
}

// A head is the next thread of a run.
type head struct{ thread, run int }

func (h head) before(other head) bool {
	return h.thread < other.thread || h.thread == other.thread && h.run < other.run
}

func siftDown(heap []head, k int) {
	for child := 2*k + 1; child < len(heap); k, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[k]) {
			return
		}
		heap[k], heap[child] = heap[child], heap[k]
	}
}
