package mesh

import (
	"errors"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// While waiters poll, the poller's goroutine only naps, so that no arrival has
// to wake a thread. The first nap after which nobody has polled ends that. Naps
// start short, for a rank that waits between long computations, and grow for
// one that communicates all the time. Ranks that share a core poll in turns,
// and nap that many times as long.
const (
	shortestNap = 100 * time.Microsecond
	longestNap  = time.Millisecond
)

// fewSockets is how many it is quicker to read than to ask epoll about.
const fewSockets = 1

// A poller is the driver on Linux. Whoever waits for a message reads it; when
// nobody does, a goroutine takes over.
//
// The pipes' descriptors are kept from Go's own poller, which would wake a
// thread at every arrival. They are in the epoll set inner, which is in the set
// outer only while the poller is armed. Go's poller watches outer.
type poller struct {
	inner, outer, timer int
	outerFile           *os.File
	stopped             chan struct{}
	polled              atomic.Bool // since the goroutine last looked
	crowding            atomic.Int64
	dozing              atomic.Bool // the goroutine may have no nap to wake from

	mu       sync.Mutex // held to read any pipe, and for what follows
	watched  map[int32]watched
	sockets  []*socket
	segments []*segment
	armed    bool
	closed   bool
	events   [64]unix.EpollEvent
	staging  [16 << 10]byte
	sealed   []byte // for what a cipher has yet to open
}

// watched is a pipe with a descriptor in inner.
type watched interface {
	onEvent(events uint32) (moved bool)
}

func newPoller() (driver, error) {
	p := &poller{stopped: make(chan struct{}), watched: make(map[int32]watched)}
	var errs [3]error
	p.inner, errs[0] = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	p.outer, errs[1] = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	p.timer, errs[2] = unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC|unix.TFD_NONBLOCK)
	err := errors.Join(errs[:]...)
	if err == nil {
		err = errors.Join(
			unix.SetNonblock(p.outer, true),
			epollControl(p.outer, unix.EPOLL_CTL_ADD, p.timer, unix.EPOLLIN|unix.EPOLLET),
			epollControl(p.outer, unix.EPOLL_CTL_ADD, p.inner, unix.EPOLLIN|unix.EPOLLONESHOT))
	}
	if err != nil {
		closeAll(p.inner, p.outer, p.timer)
		return nil, os.NewSyscallError("epoll", err)
	}
	p.outerFile, p.armed = os.NewFile(uintptr(p.outer), "epoll"), true
	go p.run()
	return p, nil
}

func (p *poller) welcome(l *link, conn net.Conn) (pipe, error) {
	if local, shared := conn.(*net.UnixConn); shared {
		return p.offerSegment(l, local)
	}
	if err := sendWelcome(conn); err != nil {
		return nil, err
	}
	return p.newSocket(l, conn)
}

func (p *poller) join(l *link, conn net.Conn) (pipe, error) {
	if local, shared := conn.(*net.UnixConn); shared {
		return p.takeSegment(l, local)
	}
	if err := awaitWelcome(conn); err != nil {
		return nil, err
	}
	return p.newSocket(l, conn)
}

func (p *poller) setCrowding(ranksPerCore int) { p.crowding.Store(int64(ranksPerCore)) }

func (p *poller) polls() bool { return true }

// seize takes the lock for a waiter, unless someone else is reading.
func (p *poller) seize() bool {
	if !p.polled.Load() {
		p.polled.Store(true)
	}
	return p.mu.TryLock()
}

func (p *poller) poll() (moved bool) {
	if !p.seize() {
		return false
	}
	moved = p.sweepSegments()
	if len(p.sockets) > fewSockets {
		moved = p.sweepEvents() || moved
	} else {
		for _, s := range p.sockets {
			moved = s.onEvent(unix.EPOLLIN) || moved
		}
	}
	p.mu.Unlock()
	return moved
}

func (p *poller) rest() {
	p.polled.Store(false)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.arm()
}

func (p *poller) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	_ = p.outerFile.Close()
	<-p.stopped
	closeAll(p.inner, p.timer)
}

func (p *poller) sweepSegments() (moved bool) {
	for _, s := range p.segments {
		if s.in.Ready() || s.link.blocked.Load() {
			moved = s.move() || moved
		}
	}
	return moved
}

func (p *poller) sweepEvents() (moved bool) {
	for _, event := range p.events[:epollNow(p.inner, p.events[:])] {
		if w := p.watched[event.Fd]; w != nil {
			moved = w.onEvent(event.Events) || moved
		}
	}
	return moved
}

// arm makes the next arrival wake the goroutine.
func (p *poller) arm() {
	if p.closed {
		return
	}
	p.dozing.Store(true)
	for _, s := range p.segments {
		s.sleep()
	}
	if p.sweepSegments() { // these came before the request, and more may have
		p.wakeAfter(1)
	}
	if !p.armed {
		p.armed = epollControl(p.outer, unix.EPOLL_CTL_MOD, p.inner, unix.EPOLLIN|unix.EPOLLONESHOT) == nil
	}
}

func (p *poller) wakeAfter(d time.Duration) {
	_ = unix.TimerfdSettime(p.timer, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil)
}

func (p *poller) run() {
	defer close(p.stopped)
	outer, err := p.outerFile.SyscallConn()
	var events [2]unix.EpollEvent
	var fired bool // inner has, and so is out of outer
	woken := func(fd uintptr) bool {
		count := epollNow(int(fd), events[:])
		fired = fired || slices.ContainsFunc(events[:count], func(e unix.EpollEvent) bool { return int(e.Fd) == p.inner })
		return count > 0
	}
	for nap := shortestNap; err == nil && outer.Read(woken) == nil; {
		// A waiter that is polling has the lock most of the time, and needs no help.
		busy := p.polled.Swap(false)
		if !busy || fired {
			p.mu.Lock()
			p.armed, fired = p.armed && !fired, false
			busy = p.work(busy)
			p.mu.Unlock()
		}
		if busy {
			p.dozing.Store(false)
			p.wakeAfter(nap * time.Duration(max(1, p.crowding.Load())))
			nap = min(2*nap, longestNap)
		} else {
			nap = shortestNap
		}
	}
}

// work moves what has come, and arms the poller unless a waiter polls.
func (p *poller) work(polled bool) (stillPolled bool) {
	if p.closed {
		return false
	}
	p.dozing.Store(false)
	// The bound lets waiters and new pipes have the lock.
	for range 16 {
		moved := p.sweepEvents()
		moved = p.sweepSegments() || moved
		if polled = polled || p.polled.Load(); polled || !moved {
			break
		}
	}
	if !polled {
		p.arm()
	}
	return polled
}

// watch and forget are called with the lock held.
func (p *poller) watch(fd int, w watched, events uint32) error {
	p.watched[int32(fd)] = w
	return os.NewSyscallError("epoll_ctl", epollControl(p.inner, unix.EPOLL_CTL_ADD, fd, events))
}

func (p *poller) forget(fd int) {
	delete(p.watched, int32(fd))
	_ = epollControl(p.inner, unix.EPOLL_CTL_DEL, fd, 0)
}

func epollControl(set, operation, fd int, events uint32) error {
	return unix.EpollCtl(set, operation, fd, &unix.EpollEvent{Events: events, Fd: int32(fd)})
}

// epollNow returns the events that are there. Like the other calls that cannot
// block, it bypasses the scheduler.
func epollNow(set int, events []unix.EpollEvent) int {
	count, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(set), uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), 0, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(count)
}

func closeAll(fds ...int) {
	for _, fd := range fds {
		_ = unix.Close(fd)
	}
}
