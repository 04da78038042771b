// Package partition notices that the other end of a TCP connection can no
// longer be reached. It goes by that host's acknowledgements, which come even
// if the process there is busy or stopped.
package partition

import (
	"errors"
	"net"
	"syscall"
	"time"
)

// Bound makes reads of conn fail once the other host has been silent for
// limit. It is for connections that carry little: on Linux, a peer that leaves
// a full buffer unread for so long fails too.
func Bound(conn net.Conn, limit time.Duration) {
	for {
		wrapped, ok := conn.(interface{ NetConn() net.Conn })
		if !ok {
			break
		}
		conn = wrapped.NetConn()
	}
	tcp, ok := conn.(*net.TCPConn)
	if !ok || tcp.RemoteAddr().(*net.TCPAddr).IP.IsLoopback() {
		return
	}
	interval := max(time.Second, (limit / 10).Truncate(time.Second))
	_ = tcp.SetKeepAliveConfig(net.KeepAliveConfig{Enable: true, Idle: interval, Interval: interval, Count: max(1, int(limit/interval)-1)})
	boundRetransmission(tcp, limit)
}

// Is reports whether an error of a connection means that the other host is out of reach.
func Is(err error) bool {
	return errors.Is(err, syscall.ETIMEDOUT) || errors.Is(err, syscall.EHOSTUNREACH) || errors.Is(err, syscall.ENETUNREACH)
}
