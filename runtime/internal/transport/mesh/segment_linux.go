package mesh

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/commopt/commopt/runtime/internal/transport/ring"
	"golang.org/x/sys/unix"
)

// A segment is the poller's pipe through shared memory: a ring each way. The
// memory is a memfd, which has no name and ends with its last user, however
// that ends. It is handed over a Unix socket, which stays open as the doorbell
// of a sleeping peer and to tell of a dead one.
type segment struct {
	poller *poller
	link   *link
	bell   descriptor
	memory []byte // nil once closed
	in     *ring.Reader
	out    *ring.Writer
}

// ringCapacity keeps a ring in a core's own cache, and all of a rank's rings
// within a few megabytes.
func ringCapacity(ranks int) int {
	const largest, perRank = 256 << 10, 4 << 20
	capacity := largest
	for capacity > ring.MinCapacity && capacity*ranks > perRank {
		capacity /= 2
	}
	return capacity
}

func (p *poller) listenShared() (net.Listener, error) {
	probe, err := unix.MemfdCreate("commopt", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	closeAll(probe)
	return net.Listen("unix", "@commopt-"+rand.Text())
}

func (p *poller) offerSegment(l *link, conn *net.UnixConn) (pipe, error) {
	file, err := unix.MemfdCreate("commopt", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	defer closeAll(file)
	if err := unix.Fchmod(file, 0o600); err != nil {
		return nil, os.NewSyscallError("fchmod", err)
	}
	if err := unix.Ftruncate(file, int64(2*ring.Size(ringCapacity(l.mesh.config.Ranks)))); err != nil {
		return nil, os.NewSyscallError("ftruncate", err)
	}
	if _, _, err := conn.WriteMsgUnix([]byte{accepted}, unix.UnixRights(file), nil); err != nil {
		return nil, err
	}
	return p.newSegment(l, conn, file, 0)
}

func (p *poller) takeSegment(l *link, conn *net.UnixConn) (pipe, error) {
	file, err := receiveMemory(conn)
	if err != nil {
		return nil, err
	}
	defer closeAll(file)
	return p.newSegment(l, conn, file, 1)
}

func receiveMemory(conn *net.UnixConn) (file int, err error) {
	verdict, rights := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	_, length, _, _, err := conn.ReadMsgUnix(verdict, rights)
	if err != nil {
		return 0, err
	}
	if verdict[0] != accepted {
		return 0, errRefused
	}
	var files []int
	if messages, err := unix.ParseSocketControlMessage(rights[:length]); err == nil && len(messages) == 1 {
		files, _ = unix.ParseUnixRights(&messages[0])
	}
	if len(files) != 1 { // the kernel drops what it has no descriptor for
		closeAll(files...)
		return 0, fmt.Errorf("receiving shared memory: %w", unix.EMFILE)
	}
	return files[0], nil
}

// newSegment maps the file. Each side writes to the ring of its own number.
func (p *poller) newSegment(l *link, conn net.Conn, file, side int) (pipe, error) {
	capacity := ringCapacity(l.mesh.config.Ranks)
	size := ring.Size(capacity)
	var info unix.Stat_t
	if err := unix.Fstat(file, &info); err != nil || info.Size != int64(2*size) {
		return nil, errors.Join(ring.ErrCorrupt, err)
	}
	memory, err := unix.Mmap(file, 0, 2*size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, os.NewSyscallError("mmap", err)
	}
	bell, err := takeDescriptor(conn)
	if err != nil {
		return nil, errors.Join(err, unix.Munmap(memory))
	}
	if !l.mesh.config.RingsOnly {
		l.channel.process.Store(reachablePeer(bell))
	}
	return &segment{
		poller: p, link: l, bell: bell, memory: memory,
		out: ring.NewWriter(memory[side*size:], capacity),
		in:  ring.NewReader(memory[(1-side)*size:], capacity),
	}, nil
}

func (s *segment) start() error {
	p := s.poller
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.memory == nil {
		return nil
	}
	p.segments = append(p.segments, s)
	p.wakeAfter(1) // to ask this ring too for wake-ups
	return p.watch(int(s.bell), s, unix.EPOLLIN)
}

func (s *segment) write(head, body []byte) (int, error) {
	n := s.out.Write(head, body)
	if n > 0 && s.out.MustWake() {
		s.ringBell()
	}
	return n, nil
}

// ringBell cannot usefully fail: a full socket has rung, and a dead peer is found by reading.
func (s *segment) ringBell() { _, _ = s.bell.write([]byte{0}) }

// attend sees to it that a poller that is armed looks at the rings again. One
// that is not armed will, before it is.
func (s *segment) attend() {
	if s.poller.dozing.Swap(false) {
		s.poller.wakeAfter(1)
	}
}

// sleep asks the peer to ring when there is something to do.
func (s *segment) sleep() {
	s.in.Sleep()
	if s.link.blocked.Load() {
		s.out.Sleep()
	}
}

// move reads a few slots, and writes what there is room for.
func (s *segment) move() (moved bool) {
	l := s.link
	for count := 0; count < 8 && !l.paused.Load() && s.in.Ready(); count++ {
		if moved = true; !s.readSlot() {
			break
		}
	}
	return l.blocked.Load() && l.channel.flush() || moved
}

func (s *segment) readSlot() (ok bool) {
	inline, bulk, err := s.in.Peek()
	if err == nil {
		err = s.link.decoder.Feed(inline)
	}
	if err == nil && len(bulk) > 0 {
		err = s.link.decoder.Feed(bulk)
	}
	if err != nil {
		s.link.broke(err)
		s.withdraw()
		return false
	}
	s.advance()
	return true
}

func (s *segment) advance() {
	if s.in.Advance() {
		s.ringBell()
	}
}

// onEvent silences the bell. What it rang for is found by the sweep of the rings.
func (s *segment) onEvent(uint32) (moved bool) {
	_, err := s.bell.read(s.poller.staging[:])
	if err == nil {
		s.attend() // the peer rings only once, and the goroutine will not hear what a waiter has silenced
		return false
	}
	for s.in.Ready() && s.readSlot() { // the peer's Bye may be among these
	}
	s.link.broke(err)
	s.withdraw()
	return true
}

func (s *segment) withdraw() {
	s.poller.forget(int(s.bell))
	s.poller.segments = without(s.poller.segments, s)
}

func (s *segment) close(bool) {
	s.poller.mu.Lock()
	defer s.poller.mu.Unlock()
	if s.memory != nil {
		s.withdraw()
		closeAll(int(s.bell))
		_ = unix.Munmap(s.memory)
		s.memory = nil
	}
}
