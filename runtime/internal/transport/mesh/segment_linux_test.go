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
