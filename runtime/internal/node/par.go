package node

import (
	"sync/atomic"

	"github.com/commopt/commopt/internal/job/control"
)

// Par's calls are made one at a time on a rank, and only par's messages can end
// their waits. So a node counts both apart, which lets the coordinator judge
// them whatever else the program does.
type parState struct {
	waits atomic.Int32

	// An envelope is begun when it is sent, and ended when it arrives. Accepting
	// an offer begins the sender's part and the receiver's.
	motion control.Motion

	latest  func() control.Step
	compare func(control.Step)
}

func isPars(context uint64) bool { return Context(context)&(Par|Library) != 0 }

func (p *parState) begin(context, count uint64) {
	if isPars(context) {
		p.motion.Begun += count
	}
}

func (p *parState) end(context uint64) {
	if isPars(context) {
		p.motion.Ended++
	}
}

// ShareSteps lets the coordinator learn the rank's latest step, and have it
// compare the step of a rank that has waited long. Neither function may block.
func (n *Node) ShareSteps(latest func() control.Step, compare func(control.Step)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.par.latest, n.par.compare = latest, compare
}

// ExchangeSteps compares other ranks' steps, and returns this rank's.
func (n *Node) ExchangeSteps(others []control.Step) control.Step {
	n.mu.Lock()
	latest, compare := n.par.latest, n.par.compare
	n.mu.Unlock()
	if latest == nil {
		return control.Step{}
	}
	for _, step := range others {
		compare(step)
	}
	return latest()
}
