package partition

import (
	"math"
	"net"
	"time"

	"golang.org/x/sys/unix"
)

func boundRetransmission(conn *net.TCPConn, limit time.Duration) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(min(limit.Milliseconds(), math.MaxInt32)))
		})
	}
}

// A StallTimer follows a connection whose peer may rightly leave it unread.
type StallTimer struct{ since time.Time }

// Unanswered returns for how long the calls have found the kernel repeating
// itself on the socket, with no acknowledgement in between.
func (v *StallTimer) Unanswered(socket int, now time.Time) time.Duration {
	info, err := unix.GetsockoptTCPInfo(socket, unix.IPPROTO_TCP, unix.TCP_INFO)
	// One probe of a full window may simply be under way.
	if err != nil || info.Retransmits == 0 && info.Probes < 2 {
		v.since = time.Time{}
		return 0
	}
	if v.since.IsZero() {
		v.since = now
	}
	return min(now.Sub(v.since), time.Duration(info.Last_ack_recv)*time.Millisecond)
}
