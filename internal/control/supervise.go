package control

import (
	"slices"
	"time"
)

// PulseInterval is the time between heartbeats.
const PulseInterval = 100 * time.Millisecond

// How long every goroutine must have been stuck before the job is called a
// deadlock. A channel or a lock gets longer, since a timer may be behind it.
const (
	messagePatience = 400 * time.Millisecond
	channelPatience = 3 * time.Second
)

// Inspecting stops a rank's goroutines, so a job that is only slow is
// inspected ever more rarely, and for about a fixed share of its time at most.
const (
	longestBackoff  = 2 * time.Second
	inspectionShare = 50
	longestRespite  = 5 * time.Second
)

// motion sums a round of pulses. When two rounds in a row are equal, and have
// as much begun as ended, then nothing was under way between them.
type motion struct {
	begun, ended uint64
	serving      bool
	parked       int
}

func sumPulses(answers []Notice) (m motion) {
	for i := range answers {
		pulse := &answers[i].Pulse
		m.begun += pulse.Begun
		m.ended += pulse.Ended
		m.serving = m.serving || pulse.Serving
		m.parked += pulse.Parked
	}
	return m
}

func (m motion) isStalled() bool { return m.begun == m.ended && !m.serving }

// A stall is a time in which no message moves.
type stall struct {
	motion         motion
	nextInspection time.Time
	backoff        time.Duration
	affordable     time.Time  // when the last fruitless inspection, in any stall, is paid for
	stuckSince     time.Time  // zero unless the last inspection found nobody working
	blocked        [][]string // what it found instead, by rank
	overdue        bool       // it has found the same for long enough
}

// supervise takes pulses until every body has returned or the job has failed.
func (c *Coordinator) supervise() error {
	ticker := time.NewTicker(PulseInterval)
	defer ticker.Stop()
	var s stall
	for {
		select {
		case <-c.returned:
			return nil
		case <-c.failed:
			return c.failure
		case <-ticker.C:
		}
		answers, err := c.ask(Order{Kind: TakePulse})
		if err != nil {
			return err
		}
		now := sumPulses(answers)
		if err := c.checkTimeout(answers); err != nil {
			return err
		}
		if now != s.motion || !now.isStalled() {
			s = stall{motion: now, affordable: s.affordable}
		} else if err := c.checkDeadlock(&s); err != nil {
			return err
		}
	}
}

// checkDeadlock is called on each pulse that finds a stall unchanged.
func (c *Coordinator) checkDeadlock(s *stall) error {
	if s.overdue {
		scene, err := c.describe()
		if err != nil {
			return err
		}
		if !slices.Contains(scene.finished, false) {
			return nil
		}
		scene.blocked = s.blocked
		return scene.deadlock()
	}
	began := time.Now()
	if c.settings.NoDeadlockCheck || began.Before(s.nextInspection) || began.Before(s.affordable) {
		return nil
	}
	answers, err := c.ask(Order{Kind: Inspect})
	if err == nil {
		s.observe(answers, began, time.Now())
	}
	return err
}

// observe takes in an inspection.
func (s *stall) observe(answers []Notice, began, now time.Time) {
	patience := messagePatience
	blocked := make([][]string, len(answers))
	for rank, answer := range answers {
		if answer.Activity.Working {
			s.stuckSince = time.Time{}
			s.backoff = min(longestBackoff, 2*s.backoff+PulseInterval)
			s.nextInspection = now.Add(s.backoff)
			s.affordable = now.Add(min(longestRespite, inspectionShare*now.Sub(began)))
			return
		}
		if blocked[rank] = answer.Activity.Blocked; len(blocked[rank]) > 0 {
			patience = channelPatience
		}
	}
	if s.stuckSince.IsZero() || !slices.EqualFunc(blocked, s.blocked, slices.Equal) {
		s.stuckSince, s.blocked = now, blocked
	}
	s.overdue = began.Sub(s.stuckSince) >= patience
}

func (c *Coordinator) checkTimeout(pulses []Notice) error {
	limit := c.settings.Timeout
	if limit == 0 || !slices.ContainsFunc(pulses, func(n Notice) bool { return n.Pulse.LongestWait >= limit }) {
		return nil
	}
	scene, err := c.describe()
	if err != nil {
		return err
	}
	return scene.timeout()
}

func (c *Coordinator) describe() (*scene, error) {
	answers, err := c.ask(Order{Kind: Describe})
	if err != nil {
		return nil, err
	}
	s := &scene{settings: c.settings, finished: c.finishedRanks(), blocked: make([][]string, len(answers))}
	for _, answer := range answers {
		s.waits = append(s.waits, answer.Waits)
	}
	return s, nil
}
