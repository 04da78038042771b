package engine

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// A request asks an owner for elements at one version.
type request struct {
	envelope
	from    int
	arc     *arc
	message *buffer.Buffer
	owner   *Share // once it can be answered
}

// A receivedUpdates is a peer's updates to one array, which wait for the fence.
type receivedUpdates struct {
	envelope
	from    int
	message *buffer.Buffer
}

// serve is the service handler. It never runs the user's code.
func (w *World) serve(context node.Context, from, tag int, b *buffer.Buffer) {
	if b == nil {
		w.replyArrived(tag)
		return
	}
	e := *headerOf[envelope](b)
	name := arcName{context &^ service, tag}
	switch e.kind {
	case requestKind:
		r := request{envelope: e, from: from, arc: w.arcNamed(name), message: b}
		w.mu.Lock()
		w.early = append(w.early, r)
		w.answerFrom(len(w.early) - 1)
		return
	case updatesKind:
		w.mu.Lock()
		w.inbox = append(w.inbox, receivedUpdates{e, from, b})
		w.mu.Unlock()
		ack, _ := newMessage[byte](e.stamp, 0)
		w.post(w.arcNamed(name), answer, from, ack)
		return
	case fenceUpKind:
		w.joinFence(e.serial, tag, from, e.stamp, verdictIn(b))
	case fenceDownKind:
		w.completeFence(e.serial, tag, verdictIn(b))
	case creditKind:
		w.creditFrom(from).Add(creditWindow)
	case disputeKind:
		w.node.Fail(w.disagreement(from, string(payloadOf[byte, envelope](b))))
	}
	b.Release()
}

// answerEarly answers the requests whose time has come. It is called with the
// lock held, and releases it.
func (w *World) answerEarly() { w.answerFrom(0) }

func (w *World) answerFrom(first int) {
	if first == len(w.early) {
		w.mu.Unlock()
		return
	}
	var room [4]request
	due := room[:0]
	rest := slices.DeleteFunc(w.early[first:], func(r request) bool {
		s := w.shares.Find(r.share)
		if w.contradicts(r.stamp) || s != nil && s.version > r.version {
			due = append(due, r)
			return true
		}
		if s == nil || s.version < r.version {
			return false
		}
		r.owner = s
		due = append(due, r)
		return true
	})
	w.early = w.early[:first+len(rest)]
	w.mu.Unlock()
	for _, r := range due {
		w.reply(r)
	}
}

// reply reads the share without the lock: by rule 3 it cannot change before
// the reader has this reply.
func (w *World) reply(r request) {
	if r.owner == nil {
		r.message.Release()
		w.dispute(r.from)
		return
	}
	asked := schedule.SelectionIn(r.message, element.SizeOf[envelope](), schedule.Encoding(r.flag))
	values := r.owner.pack(r.stamp, asked)
	if r.serial == 0 {
		asked.Release()
	} else {
		w.keepRequest(r.serial, schedule.Send{To: r.from, Selection: asked})
	}
	w.post(r.arc, answer, r.from, values)
}
