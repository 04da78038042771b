package mesh

import (
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"
	"unsafe"

	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/control/partition"
	"golang.org/x/sys/unix"
)

// A descriptor is a non-blocking socket that Go's poller does not know.
type descriptor int

// takeDescriptor closes conn, and returns a duplicate of its socket.
func takeDescriptor(conn net.Conn) (descriptor, error) {
	defer func() { _ = conn.Close() }()
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return 0, err
	}
	var duplicate int
	var dupErr error
	if err := raw.Control(func(fd uintptr) { duplicate, dupErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) }); err != nil {
		return 0, err
	}
	return descriptor(duplicate), os.NewSyscallError("dup", dupErr)
}

func (d descriptor) read(p []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(d), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), 0, 0, 0)
	if n == 0 {
		return 0, io.EOF
	}
	return transferred("read", n, errno)
}

func (d descriptor) write(p []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(d), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), unix.MSG_NOSIGNAL, 0, 0)
	return transferred("write", n, errno)
}

func (d descriptor) writeBoth(head, body []byte) (int, error) {
	parts := [2]unix.Iovec{{Base: unsafe.SliceData(head)}, {Base: unsafe.SliceData(body)}}
	parts[0].SetLen(len(head))
	parts[1].SetLen(len(body))
	message := unix.Msghdr{Iov: &parts[0], Iovlen: 2}
	n, _, errno := unix.RawSyscall(unix.SYS_SENDMSG, uintptr(d), uintptr(unsafe.Pointer(&message)), unix.MSG_NOSIGNAL)
	return transferred("write", n, errno)
}

func transferred(call string, n uintptr, errno syscall.Errno) (int, error) {
	switch errno {
	case 0:
		return int(n), nil
	case unix.EAGAIN, unix.EINTR:
		return 0, nil
	}
	return 0, os.NewSyscallError(call, errno)
}

// A socket is the poller's pipe over TCP.
type socket struct {
	poller *poller
	link   *link
	fd     descriptor
	cipher *cipher // nil without TLS
	stall  partition.StallTimer
	joined [512]byte // for a short frame, since one buffer is quicker to send than two

	mu       sync.Mutex // taken after the poller's
	interest uint32
	watched  bool
	closed   bool
}

func (p *poller) newSocket(l *link, conn net.Conn) (pipe, error) {
	s := &socket{poller: p, link: l}
	if secured, ok := conn.(*handshake.Secured); ok {
		s.cipher = &cipher{tls: secured}
		conn = secured.Divert(&s.cipher.records)
		s.cipher.records.Conn = conn
	}
	peer, _ := conn.RemoteAddr().(*net.TCPAddr)
	var err error
	if s.fd, err = takeDescriptor(conn); err == nil && peer != nil && peer.IP.IsLoopback() {
		// Loopback has no congestion, and a default such as BBR would pace it with timers.
		_ = unix.SetsockoptString(int(s.fd), unix.IPPROTO_TCP, unix.TCP_CONGESTION, "reno")
	}
	return s, err
}

func (s *socket) start() error {
	p := s.poller
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.closed {
		return nil
	}
	if s.cipher != nil { // frames may have come with the verdict
		if err := s.cipher.drain(s.link, p); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p.sockets = append(p.sockets, s)
	s.watched, s.interest = true, s.wanted()
	return p.watch(int(s.fd), s, s.interest)
}

func (s *socket) write(head, body []byte) (int, error) {
	if len(head)+len(body) <= len(s.joined) {
		head, body = nil, append(append(s.joined[:0], head...), body...)
	}
	switch {
	case s.cipher != nil:
		return s.cipher.write(s.fd, head, body)
	case len(head) > 0:
		return s.fd.writeBoth(head, body)
	}
	return s.fd.write(body)
}

func (s *socket) read() (moved bool, err error) {
	if s.cipher != nil {
		return s.cipher.read(s.fd, s.link, s.poller)
	}
	return s.link.readOnce(s.fd.read, s.poller.staging[:])
}

func (s *socket) wanted() (events uint32) {
	if !s.link.paused.Load() {
		events |= unix.EPOLLIN
	}
	if s.link.blocked.Load() {
		events |= unix.EPOLLOUT
	}
	return events
}

func (s *socket) attend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if wanted := s.wanted(); s.watched && wanted != s.interest {
		s.interest = wanted
		if err := epollControl(s.poller.inner, unix.EPOLL_CTL_MOD, int(s.fd), wanted); err != nil {
			s.link.broke(os.NewSyscallError("epoll_ctl", err))
		}
	}
}

func (s *socket) onEvent(events uint32) (moved bool) {
	l := s.link
	if events&(unix.EPOLLHUP|unix.EPOLLERR) != 0 || events&unix.EPOLLIN != 0 && !l.paused.Load() {
		var err error
		if moved, err = s.read(); err != nil {
			l.broke(err)
			s.withdraw()
			return true
		}
	}
	return l.blocked.Load() && l.channel.flush() || moved
}

// withdraw is called with the poller's lock held.
func (s *socket) withdraw() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.poller; s.watched {
		s.watched = false
		p.forget(int(s.fd))
		p.sockets = without(p.sockets, s)
	}
}

func (s *socket) close(bool) {
	s.poller.mu.Lock()
	defer s.poller.mu.Unlock()
	if s.withdraw(); !s.closed {
		s.closed = true
		closeAll(int(s.fd))
	}
}

// without leaves the list itself alone, since a sweep may be going through it.
func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(other T) bool { return other == item })
}
