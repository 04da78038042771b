// Package testnet owns the hosts of tests that need several. Each is a network
// namespace, whose eth0 is plugged into a bridge in one more namespace. They
// share this machine's files and processes, and have no way to its networks.
package testnet

import (
	"crypto/rand"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// T is the part of testing.TB that is needed, so that a benchmark's command can stand in.
type T interface {
	Helper()
	Cleanup(func())
	Fatal(args ...any)
	Fatalf(format string, args ...any)
	Skip(args ...any)
}

// A Network is hosts that can reach each other, by IPv4 and IPv6.
type Network struct {
	Hosts []*Host
}

// New makes a network of up to 250 hosts. When the test ends it is removed,
// and whatever still runs on it is killed.
func New(t T, hosts int) *Network {
	t.Helper()
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		Lack(t, "network namespaces take root on Linux")
	}
	Need(t, "ip", "nft")
	prefix := "commopt-" + strings.ToLower(rand.Text()[:8])
	hub := newHost(t, prefix+"-hub")
	hub.ip("link add name hub up type bridge mcast_snooping 0")
	n := &Network{}
	for i := range hosts {
		h := newHost(t, fmt.Sprint(prefix, "-", i))
		h.IPv4 = netip.AddrFrom4([4]byte{10, 77, 0, byte(i + 1)})
		h.IPv6 = netip.MustParseAddr(fmt.Sprintf("fd77::%x", i+1))
		hub.ip(fmt.Sprintf("link add name port%d master hub up type veth peer name eth0 netns %s", i, h.Name))
		h.ip("link set lo up", "link set eth0 up",
			fmt.Sprintf("address add %v/24 dev eth0", h.IPv4),
			fmt.Sprintf("address add %v/64 dev eth0 nodad", h.IPv6))
		n.Hosts = append(n.Hosts, h)
	}
	return n
}

// Need is Lack if any of the programs is not installed.
func Need(t T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Lack(t, program+" is not installed")
		}
	}
}

// Lack skips a test that cannot run here, or fails it if CI is set.
func Lack(t T, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
