package control

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/commopt/commopt/internal/job/control/partition"
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/control/traffic"
)

// suspicionDelay is how long a broken connection waits to be explained by the
// failure that broke it.
const suspicionDelay = time.Second

// WaysToGo explains a process that has gone, where only another launcher knows how.
const WaysToGo = "it was killed, ran out of memory or exited"

// A Coordinator leads one job from its start to its end.
type Coordinator struct {
	settings settings.Settings
	tree     []traffic.Edge
	stderr   io.Writer
	announce func(*Failure) // nil unless the coordinator is in rank 0
	profiles *Profiles      // nil if none are wanted

	answered chan struct{} // signalled when the last answer to an order comes
	joined   chan struct{} // closed when the first rank joins
	complete chan struct{} // closed when the last has
	returned chan struct{} // closed when every body has returned
	failed   chan struct{} // closed when failure is set

	mu         sync.Mutex
	ranks      []member
	order      Order
	spoke      time.Time // when it was given
	abandoned  bool      // the ranks have given up on the coordinator
	answers    []Notice
	unanswered int
	absent     int // ranks that have not joined
	running    int // bodies that have not returned
	failure    *Failure
	suspicion  *time.Timer
}

type member struct {
	tell     func(Order) // nil until the rank joins
	finished bool
	ended    bool // it has given its last answer, and may go
}

// NewCoordinator checks the settings and the files that they name. Leaked
// messages will be reported on stderr.
func NewCoordinator(s settings.Settings, stderr io.Writer) (*Coordinator, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	if err := checkOutputs(s); err != nil {
		return nil, err
	}
	c := &Coordinator{
		settings: s,
		stderr:   stderr,
		answered: make(chan struct{}, 1),
		joined:   make(chan struct{}),
		complete: make(chan struct{}),
		returned: make(chan struct{}),
		failed:   make(chan struct{}),
		ranks:    make([]member, s.Ranks),
		answers:  make([]Notice, s.Ranks),
		absent:   s.Ranks,
		running:  s.Ranks,
	}
	if s.Topology == settings.Tree {
		var pairs []traffic.Pair
		if s.Weights != "" {
			var err error
			if pairs, err = traffic.ReadPairs(s.Weights, s.Ranks); err != nil {
				return nil, err
			}
		}
		c.tree = traffic.SpanningTree(s.Ranks, pairs)
	}
	return c, nil
}

// StandAlone is for a coordinator in rank 0, which has no launcher to tell it
// how a process has ended, or whether one will still come. It calls announce
// with a failure before any rank is told, since another launcher may kill the
// whole job as soon as one of them exits. StandAlone comes before Serve.
func (c *Coordinator) StandAlone(announce func(*Failure)) { c.announce = announce }

// Join adds a rank, to which tell passes orders without blocking. It reports
// false if the rank has joined before.
func (c *Coordinator) Join(rank int, tell func(Order)) bool {
	c.mu.Lock()
	if c.ranks[rank].tell != nil {
		c.mu.Unlock()
		return false
	}
	c.ranks[rank].tell = tell
	if c.absent == len(c.ranks) {
		close(c.joined)
	}
	if c.absent--; c.absent == 0 {
		close(c.complete)
	}
	pending := c.order
	c.mu.Unlock()
	if pending.Kind != "" {
		tell(pending)
	}
	return true
}

// Joined is closed once any rank has joined.
func (c *Coordinator) Joined() <-chan struct{} { return c.joined }

// Complete is closed once every rank has joined.
func (c *Coordinator) Complete() <-chan struct{} { return c.complete }

// Hear takes a notice from a rank. It never blocks.
func (c *Coordinator) Hear(rank int, notice Notice) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := &c.ranks[rank]
	switch {
	case notice.Kind == Answer && c.answers[rank].Kind == "":
		c.answers[rank] = notice
		m.ended = c.order.Kind == End
		if c.unanswered--; c.unanswered == 0 {
			c.answered <- struct{}{}
		}
	case notice.Kind == Finished && !m.finished:
		m.finished = true
		if c.running--; c.running == 0 {
			close(c.returned)
		}
	case notice.Kind == Failed && notice.Failure != nil:
		c.fail(notice.Failure)
	case notice.Kind == Lost && notice.Failure != nil && c.order.Kind != End:
		c.suspect(notice.Failure)
	}
}

// Fail ends the job, unless it has failed already.
func (c *Coordinator) Fail(f *Failure) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fail(f)
}

// Failed is closed once the job has failed.
func (c *Coordinator) Failed() <-chan struct{} { return c.failed }

// Failure returns the first, or nil. One may come after Run has succeeded.
func (c *Coordinator) Failure() *Failure {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.failure
}

// IsEnding reports whether the last order has been given, after which ranks exit.
func (c *Coordinator) IsEnding() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.order.Kind == End
}

// leave notes that a rank can no longer be heard.
func (c *Coordinator) leave(rank int, why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.ranks[rank].ended:
	case partition.Is(why):
		c.fail(NewFailure(fmt.Errorf("rank %d is cut off: its host has not answered for %v", rank, c.settings.NetworkTimeout)))
	case c.announce != nil:
		c.fail(NewFailure(fmt.Errorf("rank %d has gone before the end of the job: %s", rank, WaysToGo)))
	default:
		c.suspect(NewFailure(fmt.Errorf("rank %d has gone before the end of the job", rank)))
	}
}

func (c *Coordinator) fail(f *Failure) {
	if c.failure == nil {
		c.failure = f
		close(c.failed)
	}
}

func (c *Coordinator) suspect(f *Failure) {
	if c.suspicion == nil && c.failure == nil {
		c.suspicion = time.AfterFunc(suspicionDelay, func() { c.Fail(f) })
	}
}

// Run leads the job until it ends, and returns its counts or its first failure.
func (c *Coordinator) Run() (*traffic.Report, *Failure) {
	report, err := c.lead()
	if err == nil {
		return report, nil
	}
	c.mu.Lock()
	c.fail(NewFailure(err))
	c.noteSilence()
	failure, abandoned := c.failure, c.abandoned
	c.mu.Unlock()
	if c.announce != nil && !abandoned {
		c.announce(failure)
	}
	c.give(Order{Kind: Abort, Failure: failure})
	return nil, failure
}

func (c *Coordinator) lead() (*traffic.Report, error) {
	if err := c.start(); err != nil {
		return nil, err
	}
	if err := c.supervise(); err != nil {
		return nil, err
	}
	return c.end()
}

func (c *Coordinator) start() error {
	select {
	case <-c.joined: // nobody is kept waiting before this
	case <-c.failed:
		return c.failure
	}
	answers, err := c.ask(Order{Kind: Listen, Record: c.recording()})
	if err != nil {
		return err
	}
	addresses, err := c.introduce(answers)
	if err != nil {
		return err
	}
	if _, err := c.ask(Order{Kind: Connect, Addresses: addresses, Tree: c.tree}); err != nil {
		return err
	}
	_, err = c.ask(Order{Kind: Start, Sampling: c.sampling()})
	return err
}

// give sends an order to the ranks that have joined. Join tells the others.
func (c *Coordinator) give(order Order) {
	c.mu.Lock()
	c.noteSilence()
	order.Serial = c.order.Serial + 1
	c.order = order
	clear(c.answers)
	c.unanswered = len(c.ranks)
	select {
	case <-c.answered: // to an order that a failure cut short
	default:
	}
	ranks := slices.Clone(c.ranks)
	c.mu.Unlock()
	for _, m := range ranks {
		if m.tell != nil {
			m.tell(order)
		}
	}
}

// noteSilence finds out whether rank 0 has been stopped for so long that the
// others have reported it. Open MPI lets it go on before killing it.
func (c *Coordinator) noteSilence() {
	now, limit := time.Now(), c.settings.Timeout
	if limit > 0 && c.order.Kind != "" && c.order.Kind != End && now.Sub(c.spoke) >= limit+HostsLead {
		c.abandoned = true
	}
	c.spoke = now
}

// ask gives an order and returns every rank's answer, valid until the next.
func (c *Coordinator) ask(order Order) ([]Notice, error) {
	c.give(order)
	patience := c.settings.Timeout
	if order.Kind == Listen && c.announce != nil {
		patience = JoinPatience(c.settings)
	}
	var expired <-chan time.Time
	if patience > 0 {
		expired = time.After(patience)
	}
	select {
	case <-c.answered:
	case <-c.failed:
	case <-expired:
		if err := c.silence(patience); err != nil {
			return nil, err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failure != nil {
		return nil, c.failure
	}
	return c.answers, nil
}

// silence names the ranks that have not answered, if there are any.
func (c *Coordinator) silence(patience time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var silent []int
	for rank, answer := range c.answers {
		if answer.Kind == "" {
			silent = append(silent, rank)
		}
	}
	switch {
	case silent == nil:
		return nil
	case c.order.Kind == Listen:
		return fmt.Errorf("%w: %s did not join the job within %v", ErrTimeout, listRanks(silent), patience)
	}
	return fmt.Errorf("%w: %s sent no heartbeat for %v", ErrTimeout, listRanks(silent), patience)
}

func (c *Coordinator) finishedRanks() []bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	finished := make([]bool, len(c.ranks))
	for rank, m := range c.ranks {
		finished[rank] = m.finished
	}
	return finished
}
