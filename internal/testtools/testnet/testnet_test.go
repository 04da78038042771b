package testnet

import (
	"net"
	"net/netip"
	"os"
	"slices"
	"testing"
	"time"
)

func TestHostsMeetUntilCutAndAreRemoved(t *testing.T) {
	if os.Getenv("COMMOPT_TEST_LONG") == "" {
		t.Skip("set COMMOPT_TEST_LONG=1")
	}
	var name string
	t.Run("network", func(t *testing.T) {
		hosts := New(t, 2).Hosts
		name = hosts[0].Name
		hosts[1].AddInterface("docker0", "172.17.0.1/16")
		var listener net.Listener
		var err error
		if hosts[1].Do(func() { listener, err = net.Listen("tcp", ":7000") }); err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		dial := func(ip netip.Addr, patience time.Duration) (err error) {
			hosts[0].Do(func() {
				var conn net.Conn
				if conn, err = net.DialTimeout("tcp", netip.AddrPortFrom(ip, 7000).String(), patience); err == nil {
					_ = conn.Close()
				}
			})
			return err
		}
		hosts[1].Cut()
		if err := dial(hosts[1].IPv4, 50*time.Millisecond); !os.IsTimeout(err) {
			t.Errorf("across the cut: %v", err)
		}
		hosts[1].Heal()
		for _, ip := range []netip.Addr{hosts[1].IPv4, hosts[1].IPv6} {
			if err := dial(ip, time.Minute); err != nil {
				t.Error(err)
			}
		}

		sleeper := hosts[0].Command("sh", "-c", "echo; exec sleep 600")
		started, _ := sleeper.StdoutPipe()
		if err := sleeper.Start(); err != nil {
			t.Fatal(err)
		}
		_, _ = started.Read(make([]byte, 1))
		go func() { _ = sleeper.Wait() }()
		if pids := hosts[0].Processes(); !slices.Equal(pids, []int{sleeper.Process.Pid}) {
			t.Errorf("processes %v, want %d", pids, sleeper.Process.Pid)
		}
	})
	if _, err := os.Stat("/run/netns/" + name); name != "" && err == nil {
		t.Errorf("%s is left", name)
	}
}
