package control

import (
	"io"
	"slices"
	"time"
)

// A job is ended as deadlocked only on proof, of which there are two kinds:
//
//   - Every rank waits in a par call, and none of par's messages is under way.
//     Only a par call sends those, so other goroutines do not matter.
//   - No message is under way, and no process has anything that can go on by itself.
//
// Each is gathered between two equal rounds of pulses, so it holds for all ranks
// at once. Patience only spares a healthy job the cost of looking.
//
// While some ranks still work, one that has waited long in a par call has its
// step shown to the others. A rank that took another step there fails the job.

// How many pulses a stall lasts before each of these.
const (
	proofPulses   = 3
	comparePulses = 10
	warningPulses = 100
)

// mostSteps bounds an order. Ranks that wait for the same rank have few different steps.
const mostSteps = 16

// Inspecting stops a rank's goroutines, so a job that is only slow is
// inspected ever more rarely, and for about a fixed share of its time at most.
const (
	longestBackoff  = 2 * time.Second
	inspectionShare = 50
	longestRespite  = 5 * time.Second
)

// A streak counts the pulses for which a value has stayed the same.
type streak[T comparable] struct {
	value  T
	pulses int
}

// extend starts again if the value has changed, or does not count.
func (s *streak[T]) extend(value T, counts bool) {
	if counts && value == s.value {
		s.pulses++
	} else {
		s.value, s.pulses = value, 0
	}
}

type deadlockWatch struct {
	*Coordinator
	all, par streak[motion]
	steps    []streak[Step]
	overdue  []Step   // for the next pulse
	parWaits [][]Wait // those seen in the present stall of par
	allWait  bool     // each rank has finished, or has a goroutine that waits for messages
	warned   bool

	backoff        time.Duration
	nextInspection time.Time
	affordable     time.Time // when the last fruitless inspection, in any stall, is paid for
}

func newDeadlockWatch(c *Coordinator) *deadlockWatch {
	return &deadlockWatch{Coordinator: c, steps: make([]streak[Step], len(c.ranks)), parWaits: make([][]Wait, len(c.ranks))}
}

// observe takes in a round of pulses.
func (w *deadlockWatch) observe(answers []Notice) {
	allInPar := true
	w.allWait = true
	for rank, finished := range w.finishedRanks() {
		pulse := &answers[rank].Pulse
		allInPar = allInPar && pulse.InPar
		w.allWait = w.allWait && (finished || pulse.Parked > 0)
		w.steps[rank].extend(pulse.Step, pulse.InPar)
	}
	all, par := sumPulses(answers), sumParPulses(answers)
	if w.all.extend(all, all.isStalled()); w.all.pulses == 0 {
		w.backoff, w.nextInspection = 0, time.Time{}
	}
	if w.par.extend(par, allInPar && par.isStalled()); w.par.pulses == 0 {
		clear(w.parWaits)
	}
	w.overdue = nil
	for _, s := range w.steps {
		same := func(other Step) bool { return other.Number == s.value.Number && other.Digest == s.value.Digest }
		if (!allInPar || !par.isStalled()) && s.pulses >= comparePulses && len(w.overdue) < mostSteps && !slices.ContainsFunc(w.overdue, same) {
			w.overdue = append(w.overdue, s.value)
		}
	}
}

// check returns the report of a deadlock, if there is proof of one.
func (w *deadlockWatch) check() error {
	switch now := time.Now(); {
	case w.par.pulses >= proofPulses:
		return w.checkPar()
	case w.all.pulses >= proofPulses && now.After(w.nextInspection) && now.After(w.affordable):
		err := w.checkAll()
		w.backoff = min(longestBackoff, 2*w.backoff+PulseInterval)
		w.nextInspection = time.Now().Add(w.backoff)
		w.affordable = time.Now().Add(min(longestRespite, inspectionShare*time.Since(now)))
		return err
	}
	return nil
}

// checkPar has each rank confirm its wait. One that other messages keep waking
// may miss being asked, so answers are kept for as long as the stall lasts.
func (w *deadlockWatch) checkPar() error {
	s, err := w.describe()
	if err != nil {
		return err
	}
	for rank, waits := range s.waits {
		if waits = slices.DeleteFunc(waits, func(wait Wait) bool { return !wait.Par }); len(waits) > 0 {
			w.parWaits[rank] = waits
		}
	}
	if slices.ContainsFunc(w.parWaits, func(waits []Wait) bool { return waits == nil }) {
		return nil
	}
	answers, err := w.ask(Order{Kind: TakePulse})
	if err != nil || sumParPulses(answers) != w.par.value {
		return err
	}
	s.waits = w.parWaits
	return s.deadlock()
}

func (w *deadlockWatch) checkAll() error {
	found, err := w.inspect(Inspect)
	if err == nil && !found.working && found.doubt == "" {
		found, err = w.inspect(Verify)
	}
	worthWarning := w.allWait && !w.warned && w.all.pulses >= warningPulses
	if err != nil || found.working || found.doubt != "" && !worthWarning {
		return err
	}
	answers, err := w.ask(Order{Kind: TakePulse})
	if err != nil || sumPulses(answers) != w.all.value {
		return err
	}
	s, err := w.describe()
	if err != nil || !slices.Contains(s.finished, false) {
		return err
	}
	if s.blocked = found.blocked; found.doubt == "" {
		return s.deadlock()
	}
	w.warned = true
	_, _ = io.WriteString(w.stderr, s.warning(found.doubt))
	return nil
}

// An inspection sums the ranks' Activity.
type inspection struct {
	working bool
	doubt   string
	blocked [][]string
}

func (w *deadlockWatch) inspect(kind OrderKind) (found inspection, err error) {
	answers, err := w.ask(Order{Kind: kind})
	for rank, answer := range answers {
		found.working = found.working || answer.Activity.Working
		found.blocked = append(found.blocked, answer.Activity.Blocked)
		if found.doubt == "" && answer.Activity.Doubt != "" {
			found.doubt = answer.Activity.Doubt + ", on " + listRanks([]int{rank})
		}
	}
	return found, err
}
