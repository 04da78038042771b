package local

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/transport"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// Delayed hands frames to another transport late and out of order, from a goroutine of its own.
// Its clock ticks when that goroutine yields, so delays cost no sleep.
type Delayed struct {
	transport.Transport
	exactTags uint64
	hold      *config.Hold
	delivered []config.Envelope // kept only for a hold
	stopped   chan struct{}

	mu      sync.Mutex
	changed sync.Cond
	random  *rand.Rand // nil without jitter
	now     int
	lanes   map[laneName]*lane
	wheel   [longestDelay + 1][]*lane // by the tick at which a lane's head is due
	moving  int                       // lanes in the wheel
	held    []*lane
	closed  bool
}

const longestDelay = 255

// A lane is a sequence of frames that must stay in order.
type lane struct {
	name   laneName
	frames []wire.Frame
}

type laneName struct {
	kind          wire.Kind
	from, to, tag int32
	id            uint32
	context       uint64
}

// NewDelayed returns a transport with the jitter and the hold of c. In contexts
// that have a bit of exactTags no receive takes any tag, so one sender's
// messages of different tags may pass each other there.
func NewDelayed(carrier transport.Transport, c *config.Config, exactTags uint64) *Delayed {
	d := &Delayed{
		Transport: carrier,
		exactTags: exactTags,
		hold:      c.Hold,
		stopped:   make(chan struct{}),
		lanes:     make(map[laneName]*lane),
	}
	d.changed.L = &d.mu
	if c.Jitter {
		d.random = rand.New(rand.NewPCG(c.JitterSeed, 0))
	}
	go d.run()
	return d
}

// Send implements transport.Transport.
func (d *Delayed) Send(f wire.Frame) {
	f.Keep()
	name := laneName{from: f.From, to: f.To, context: f.Context}
	if !isEnvelope(&f) {
		name.kind, name.id = f.Kind, f.ID
	} else if f.Context&d.exactTags != 0 {
		name.tag = f.Tag
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	l := d.lanes[name]
	if l == nil {
		l = &lane{name: name}
		d.lanes[name] = l
		d.schedule(l)
	}
	l.frames = append(l.frames, f)
}

// Close drops the frames that are under way, and waits for the last delivery.
func (d *Delayed) Close() {
	d.mu.Lock()
	d.closed = true
	d.changed.Signal()
	d.mu.Unlock()
	<-d.stopped
}

// schedule gives most frames a short delay, and a few a long one.
func (d *Delayed) schedule(l *lane) {
	delay := 1
	if d.random != nil {
		limit := [...]int{1, 2, 4, 8, 8, 16, 32, longestDelay}[d.random.IntN(8)]
		delay += d.random.IntN(limit)
	}
	slot := &d.wheel[(d.now+delay)%len(d.wheel)]
	*slot = append(*slot, l)
	d.moving++
	d.changed.Signal()
}

func (d *Delayed) run() {
	defer close(d.stopped)
	d.mu.Lock()
	defer d.mu.Unlock()
	for !d.closed {
		if d.moving == 0 {
			d.changed.Wait()
			continue
		}
		d.mu.Unlock()
		runtime.Gosched()
		d.mu.Lock()
		d.now++
		slot := &d.wheel[d.now%len(d.wheel)]
		for _, l := range *slot {
			d.moving--
			d.advance(l)
		}
		*slot = (*slot)[:0]
	}
}

// advance delivers the head of a lane, unless it is held.
func (d *Delayed) advance(l *lane) {
	f := l.frames[0]
	watched := d.hold != nil && isEnvelope(&f)
	if watched && d.isHeld(envelopeOf(&f)) {
		d.held = append(d.held, l)
		return
	}
	if l.frames = l.frames[1:]; len(l.frames) > 0 {
		d.schedule(l)
	} else {
		delete(d.lanes, l.name)
	}
	d.mu.Unlock()
	d.Transport.Send(f)
	d.mu.Lock()
	if watched {
		d.delivered = append(d.delivered, envelopeOf(&f))
		for _, l := range d.held {
			d.schedule(l)
		}
		d.held = d.held[:0]
	}
}

func (d *Delayed) isHeld(message config.Envelope) bool {
	return d.hold.Selects(message) && !slices.ContainsFunc(d.delivered, func(other config.Envelope) bool {
		return d.hold.Releases(message, other)
	})
}

func isEnvelope(f *wire.Frame) bool { return f.Kind == wire.Eager || f.Kind == wire.Offer }

func envelopeOf(f *wire.Frame) config.Envelope {
	return config.Envelope{Context: f.Context, From: int(f.From), To: int(f.To), Tag: int(f.Tag)}
}
