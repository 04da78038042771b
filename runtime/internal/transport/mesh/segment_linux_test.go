package mesh

import (
	"errors"
	"net"
	"testing"

	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/control/reach"
	"github.com/commopt/commopt/internal/job/control/settings"
	"golang.org/x/sys/unix"
)

func TestSharedMemoryIsPrivateAndNameless(t *testing.T) {
	members, addresses := listen(t, configs(2, settings.Dynamic)["shm"])
	connect(members, addresses, nil)
	if _, err := reach.NewGate("a guess", 0, settings.Network{}).Dial(t.Context(), 1, addresses[1].Shared); !errors.Is(err, handshake.ErrStranger) {
		t.Errorf("a stranger got %v", err)
	}
	conn, err := members[0].gate.Dial(t.Context(), 1, addresses[1].Shared)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	file, err := receiveMemory(conn.(*net.UnixConn))
	if err != nil {
		t.Fatal(err)
	}
	defer closeAll(file)
	var info unix.Stat_t
	if err := unix.Fstat(file, &info); err != nil || info.Mode&0o777 != 0o600 || info.Nlink != 0 {
		t.Errorf("mode %o and %d names, %v", info.Mode, info.Nlink, err)
	}
}

// A waiter that has several sockets silences bells too. If the goroutine slept on, nobody would ask for
// another ring, and a rank whose body has returned would never forward what comes next.
func TestASilencedBellWakesThePoller(t *testing.T) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_NONBLOCK, 0)
	timer, timerErr := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, 0)
	if err := errors.Join(err, timerErr); err != nil {
		t.Fatal(err)
	}
	defer closeAll(ends[0], ends[1], timer)
	p := &poller{timer: timer}
	p.dozing.Store(true)
	(&segment{bell: descriptor(ends[1])}).ringBell()
	if (&segment{poller: p, bell: descriptor(ends[0])}).onEvent(unix.EPOLLIN); p.dozing.Load() {
		t.Error("the poller dozes on")
	}
}
