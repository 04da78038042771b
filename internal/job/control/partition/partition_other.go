//go:build !linux

package partition

import (
	"net"
	"time"
)

// boundRetransmission leaves it to the system when to give up on what was sent.
func boundRetransmission(*net.TCPConn, time.Duration) {}
