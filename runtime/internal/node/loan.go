package node

import (
	"bytes"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/runtime/internal/interval"
)

// loans are the buffers of the requests that outlive their calls.
//
// A send gives its buffer back on demand, by going on from a copy. A receive
// cannot, since its message may already be there; so that the outcome never
// depends on timing, its buffer is out of bounds until it is collected.
type loans struct {
	count           atomic.Int64 // of both kinds; read without the lock
	sends, receives interval.Set[*operation]
}

func bounds(data []byte) (start, end uintptr) {
	start = uintptr(unsafe.Pointer(unsafe.SliceData(data)))
	return start, start + uintptr(len(data))
}

// Overlap reports whether two buffers have a byte in common.
func Overlap(a, b []byte) bool {
	aStart, aEnd := bounds(a)
	bStart, bEnd := bounds(b)
	return max(aStart, bStart) < min(aEnd, bEnd)
}

// Lend notes that r, which has just been started, keeps its buffer after its call returns.
func (r *Request) Lend() {
	op := r.operation
	if op == nil {
		return
	}
	n := op.node
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(op.data) == 0 || op.role == sending && r.Done() {
		return
	}
	if op.lentIn = &n.loans.receives; op.role == sending {
		op.lentIn = &n.loans.sends
	}
	start, end := bounds(op.data)
	op.lentIn.Add(&op.loan, start, end)
	n.loans.count.Add(1)
}

func (n *Node) endLoan(op *operation) {
	if op.lentIn != nil {
		op.lentIn.Remove(&op.loan)
		op.lentIn = nil
		n.loans.count.Add(-1)
	}
}

// Reclaim makes it safe for a call to read one buffer and write another, as far
// as pending requests go, or returns ErrOverlap or the job's error.
func (n *Node) Reclaim(read, written []byte) error {
	if n.loans.count.Load() == 0 {
		return nil
	}
	return n.reclaim(read, written)
}

func (n *Node) reclaim(read, written []byte) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, data := range [...][]byte{read, written} {
		if op := borrower(&n.loans.receives, data); op != nil {
			return fmt.Errorf("%w: an Irecv from %s has it until Wait or Test reports its end", ErrOverlap, describeEnvelope(op.envelope))
		}
	}
	for {
		op := borrower(&n.loans.sends, written)
		if op == nil {
			return nil
		}
		if n.offers[op.offer] == op && !op.shared {
			op.data = bytes.Clone(op.data)
			n.endLoan(op)
			continue
		}
		r := op.request() // it is accepted, so it ends with no rank's help
		n.mu.Unlock()
		err := n.wait(nil, false, r.Done, func() control.Wait { return n.describe(&r) })
		if n.mu.Lock(); err != nil {
			return err
		}
	}
}

func borrower(set *interval.Set[*operation], data []byte) *operation {
	if len(data) > 0 {
		if loan := set.Find(bounds(data)); loan != nil {
			return loan.Value
		}
	}
	return nil
}
