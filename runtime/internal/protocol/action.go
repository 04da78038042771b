package protocol

// A Kind says what an action is, and which of its fields are set.
type Kind uint8

// The kinds of action.
const (
	Answer      Kind = iota // send Peer what its request Message asks of Array, stamped At
	Acknowledge             // tell Peer that its updates, Message, stamped At, have arrived
	FenceUp                 // tell Peer, with Tag, that this subtree entered Fence at At, with Verdict
	FenceDown               // tell Peer, with Tag, that Fence is complete, with Verdict
	Complete                // let the body go on if it waits for Fence or an earlier one
	Credit                  // send Peer a window of credit
	Resume                  // let the body go on, which waits for credit
	Dispute                 // send Peer this rank's History, and drop Message if there is one
)

// An Action is something that the rank must do.
type Action[A, M any] struct {
	Kind    Kind
	Peer    int
	At      Stamp
	Array   A
	Message M
	Fence   uint64
	Tag     int
	Verdict Verdict
}

// Actions is a list that events add to. It shares no memory with the machine,
// so it can be carried out while other events happen. The zero value is empty.
type Actions[A, M any] struct {
	List    []Action[A, M]
	written []uint64 // of the verdicts in List
}

// Reset empties the list, and keeps its memory.
func (out *Actions[A, M]) Reset() {
	clear(out.List)
	out.List, out.written = out.List[:0], out.written[:0]
}

func (out *Actions[A, M]) add(a Action[A, M]) { out.List = append(out.List, a) }

// keep returns a copy of v that lasts until Reset.
func (out *Actions[A, M]) keep(v Verdict) Verdict {
	start := len(out.written)
	out.written = append(out.written, v.Written...)
	return Verdict{v.Alive, out.written[start:]}
}
