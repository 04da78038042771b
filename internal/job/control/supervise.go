package control

import (
	"slices"
	"time"
)

// PulseInterval is the time between heartbeats.
const PulseInterval = 100 * time.Millisecond

// motion sums a round of pulses. When two rounds in a row are equal, and have
// as much begun as ended, then nothing was under way between them.
type motion struct {
	begun, ended uint64
	serving      bool
	parked       int
}

// sumPulses sums the motion of all messages.
func sumPulses(answers []Notice) (m motion) {
	for i := range answers {
		pulse := &answers[i].Pulse
		m.add(pulse.All, pulse.Serving)
		m.parked += pulse.Parked
	}
	return m
}

// sumParPulses sums the motion of par's messages alone.
func sumParPulses(answers []Notice) (m motion) {
	for i := range answers {
		m.add(answers[i].Pulse.Par, answers[i].Pulse.Serving)
	}
	return m
}

func (m *motion) add(rank Motion, serving bool) {
	m.begun += rank.Begun
	m.ended += rank.Ended
	m.serving = m.serving || serving
}

func (m motion) isStalled() bool { return m.begun == m.ended && !m.serving }

// supervise takes pulses until every body has returned or the job has failed.
func (c *Coordinator) supervise() error {
	ticker := time.NewTicker(PulseInterval)
	defer ticker.Stop()
	watch := newDeadlockWatch(c)
	for {
		select {
		case <-c.returned:
			return nil
		case <-c.failed:
			return c.failure
		case <-ticker.C:
		}
		answers, err := c.ask(Order{Kind: TakePulse, Steps: watch.overdue})
		if err != nil {
			return err
		}
		if !c.settings.NoDeadlockCheck {
			watch.observe(answers)
		}
		if err := c.checkTimeout(answers); err != nil {
			return err
		}
		if err := watch.check(); err != nil {
			return err
		}
	}
}

func (c *Coordinator) checkTimeout(pulses []Notice) error {
	limit := c.settings.Timeout
	if limit == 0 || !slices.ContainsFunc(pulses, func(n Notice) bool { return n.Pulse.LongestWait >= limit }) {
		return nil
	}
	snapshot, err := c.describe()
	if err != nil {
		return err
	}
	return snapshot.timeout()
}

func (c *Coordinator) describe() (*snapshot, error) {
	answers, err := c.ask(Order{Kind: Describe})
	if err != nil {
		return nil, err
	}
	s := &snapshot{settings: c.settings, finished: c.finishedRanks(), blocked: make([][]string, len(answers))}
	for _, answer := range answers {
		s.waits = append(s.waits, answer.Waits)
	}
	return s, nil
}
