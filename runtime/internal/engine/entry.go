package engine

import "slices"

// A rank may enter a fence once it has its replies. When they arrive while it
// is at work, the handler enters for it, so that the work hides the fence too.

// An entry is this rank's part in a fence.
type entry struct {
	number uint64
	tag    int
	at     stamp
	verdict
	missing int // replies
}

// notice is the tag by which the handler hears of a reply for e. Few fences are open at once.
func (e *entry) notice() int { return 1 + int(e.number%(4*maxOpenFences)) }

// fenceRequests starts a fence for the requests that are in flight, if they have none.
func (w *World) fenceRequests() {
	w.replies = w.replies[:0]
	leased := false
	for _, t := range w.inFlight {
		replies, fresh := t.grantLeases()
		w.replies, leased = append(w.replies, replies...), leased || fresh
	}
	if leased {
		w.enterFenceAfter(w.replies, verdict{}, controlTag)
	}
}

func (w *World) queueEntry(e entry, replies []expected) {
	w.mu.Lock()
	for _, reply := range replies {
		if reply.receipt.Notify(e.notice()) {
			e.missing++
		}
	}
	w.entries = append(w.entries, e)
	w.makeEntries()
}

func (w *World) replyArrived(notice int) {
	w.mu.Lock()
	w.entries[slices.IndexFunc(w.entries, func(e entry) bool { return e.notice() == notice })].missing--
	w.makeEntries()
}

// makeEntries enters the fences whose turn has come: a complete fence must imply
// the earlier ones. It is called with the lock held, and releases it.
func (w *World) makeEntries() {
	for len(w.entries) > 0 && w.entries[0].missing == 0 {
		e := w.entries[0]
		w.entries = slices.Delete(w.entries, 0, 1)
		w.mu.Unlock()
		w.joinFence(e.number, e.tag, w.rank, e.at, e.verdict)
		w.mu.Lock()
	}
	w.mu.Unlock()
}
