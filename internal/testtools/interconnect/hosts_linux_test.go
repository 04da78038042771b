package interconnect

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"

	"github.com/commopt/commopt/internal/testtools/testnet"
)

const rendezvousPort = 6999

// A job has its ranks dealt round some hosts, and meets on the first.
type job struct {
	t           *testing.T
	hosts       []*testnet.Host
	ranks       int
	command     []string
	meeting     netip.Addr
	environment []string
}

func newJob(t *testing.T, hosts, ranks int, program string) *job {
	needLong(t)
	all := testnet.New(t, hosts).Hosts
	return &job{t: t, hosts: all, ranks: ranks, command: []string{build(t, "plain"), program}, meeting: all[0].IPv4}
}

func (j *job) start(rank int, environment ...string) *process {
	return start(j.t, j.hosts[rank%len(j.hosts)].Command(j.command[0], j.command[1:]...), slices.Concat([]string{
		"COMMOPT_N=" + strconv.Itoa(j.ranks),
		"COMMOPT_RANK=" + strconv.Itoa(rank),
		"COMMOPT_SECRET=the secret of this test's job",
		"COMMOPT_RENDEZVOUS=" + netip.AddrPortFrom(j.meeting, rendezvousPort).String(),
	}, j.environment, environment)...)
}

func (j *job) run(environment ...string) outcome {
	j.t.Helper()
	var processes []*process
	for rank := range j.ranks {
		processes = append(processes, j.start(rank, environment...))
	}
	return wait(j.t, processes...)
}

func TestSharedMemoryWithinHostsAndTCPBetween(t *testing.T) {
	j := newJob(t, 2, 5, conform)
	for _, h := range j.hosts {
		h.AddInterface("docker0", "172.17.0.1/16")
	}
	stats, want := counting(t)
	j.run(stats).wantSuccess()
	want(3*2, 3+1)
	j.run("COMMOPT_TOPOLOGY=dynamic", "COMMOPT_MAX_CHANNELS=2").wantSuccess()
	j.run("COMMOPT_TOPOLOGY=tree", "COMMOPT_NO_TLS=1").wantSuccess()
}

// Of a host's addresses only the last works. The others lead to the dialer's
// own host, where a rank has the very port; to no network; and into a firewall.
func TestOnlyIPv6Works(t *testing.T) {
	j := newJob(t, 3, 6, "greet")
	j.meeting = j.hosts[0].IPv6
	for i, h := range j.hosts {
		h.AddInterface("docker0", "172.17.0.1/16")
		h.AddInterface("mgmt0", fmt.Sprintf("192.168.%d.1/24", i))
		h.Filter(`iifname "eth0" meta nfproto ipv4 drop`)
	}
	j.run("COMMOPT_PORTS=7000-7001").wantSuccess("greetings from 6 ranks")
}

func TestHostsWithIPv6Alone(t *testing.T) {
	j := newJob(t, 2, 4, "greet")
	j.meeting = j.hosts[0].IPv6
	for _, h := range j.hosts {
		h.Run("ip", "-4", "address", "flush", "dev", "eth0")
	}
	j.run().wantSuccess("greetings from 4 ranks")
}

func TestInterfacesAndPorts(t *testing.T) {
	j := newJob(t, 2, 4, "greet")
	for _, h := range j.hosts {
		h.AddInterface("ib0", "172.20.0.1/16")
		h.Filter(`iifname "eth0" tcp flags == syn tcp dport != 6999-7001 reject with tcp reset`)
	}
	there := j.hosts[1]
	j.ranks = 2
	j.run().wantFailure("rank 0: connecting to rank 1: "+there.IPv4.String()+":", "["+there.IPv6.String()+"]:", "172.20.0.1:")

	j.ranks, j.environment = 4, []string{"COMMOPT_PORTS=7000-7001"}
	j.run().wantSuccess("greetings")
	j.run("COMMOPT_IFACE=eth*").wantSuccess("greetings")
	j.run("COMMOPT_IFACE=fd77::/64").wantSuccess("greetings")
	j.run("COMMOPT_IFACE=ib0").wantFailure("connecting to rank", ": 172.20.0.1:700")
	j.run("COMMOPT_IFACE=ib1").wantFailure("-iface ib1 matches nothing on this host", "ib0 172.20.0.1/16")
	j.run("COMMOPT_PORTS=7000").wantFailure("no port of -ports 7000-7000 is free")
}

func TestASilentAddressIsNamed(t *testing.T) {
	j := newJob(t, 2, 2, "greet")
	j.hosts[1].Filter("tcp dport 7000 drop")
	j.run("COMMOPT_PORTS=7000", "COMMOPT_NETWORK_TIMEOUT=1s").wantFailure(
		fmt.Sprintf("rank 0: connecting to rank 1: %v:7000: no answer; [%v]:7000: no answer", j.hosts[1].IPv4, j.hosts[1].IPv6))
}

// overhear returns a function that returns the packets that have passed a host's eth0.
func overhear(t *testing.T, h *testnet.Host) func() []byte {
	var socket int
	var err error
	h.Do(func() {
		var eth0 *net.Interface
		if eth0, err = net.InterfaceByName("eth0"); err != nil {
			return
		}
		if socket, err = unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0); err == nil {
			all := binary.NativeEndian.Uint16([]byte{0, unix.ETH_P_ALL})
			err = unix.Bind(socket, &unix.SockaddrLinklayer{Protocol: all, Ifindex: eth0.Index})
		}
	})
	if err == nil {
		t.Cleanup(func() { _ = unix.Close(socket) })
		err = unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_RCVBUFFORCE, 64<<20)
	}
	if err != nil {
		t.Fatal(err)
	}
	return func() (heard []byte) {
		for packet := make([]byte, 1<<16); ; {
			n, err := unix.Read(socket, packet)
			if err != nil {
				return heard
			}
			heard = append(heard, packet[:n]...)
		}
	}
}

func TestWhatTheNetworkSees(t *testing.T) {
	j := newJob(t, 2, 2, "greet")
	heard := overhear(t, j.hosts[1])
	for _, waived := range []bool{false, true} {
		j.run("COMMOPT_NO_TLS=" + strconv.FormatBool(waived)).wantSuccess("greetings")
		packets := heard()
		for text, want := range map[string]bool{"commopt": true, "for the eyes of ranks": waived, `"Kind"`: waived, "the secret of": false} {
			if seen := bytes.Contains(packets, []byte(text)); seen != want {
				t.Errorf("with -no-tls=%v, %q is seen: %v", waived, text, seen)
			}
		}
	}
}

// The strangers outnumber rank 0's descriptors, and stay until the job has ended.
func TestStrangersDoNotStopAJob(t *testing.T) {
	j := newJob(t, 2, 3, "greet")
	j.command = append([]string{"sh", "-c", `ulimit -n 128 && exec "$@"`, "sh"}, j.command...)
	first := j.start(0)
	j.hosts[1].Do(func() {
		for visits, began := 0, time.Now(); visits < 500; {
			conn, err := net.Dial("tcp", netip.AddrPortFrom(j.meeting, rendezvousPort).String())
			if err != nil && visits == 0 && time.Since(began) < hang {
				time.Sleep(10 * time.Millisecond)
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = conn.Close() })
			_, _ = io.WriteString(conn, []string{"", "commopt\x63", strings.Repeat("GET / HTTP/1.1\r\n", 9), "commopt" + strings.Repeat("?", 99)}[visits%4])
			visits++
		}
	})
	wait(t, j.start(1, "COMMOPT_SECRET=the secret of another job")).wantFailure("does not hold this job's secret")
	wait(t, first, j.start(1), j.start(2)).wantSuccess("greetings from 3 ranks")
}

func TestRanksThatDifferAreRefused(t *testing.T) {
	j := newJob(t, 2, 2, "greet")
	if cpu.X86.HasFMA {
		wait(t, j.start(0), j.start(1, "GODEBUG=cpu.fma=off")).wantFailure("rank 0 runs with a CPU that has", ", FMA, but rank 1 with", "no FMA")
	}
	wait(t, j.start(0), j.start(1, "COMMOPT_MODE=naive")).wantFailure("-mode compiled", "but rank 1 with -n 2 -mode naive")

	first, other := j.start(0), filepath.Join(t.TempDir(), "other")
	text, err := os.ReadFile(j.command[0])
	if err == nil {
		err = os.WriteFile(other, append(text, 0), 0o700)
	}
	if err != nil {
		t.Fatal(err)
	}
	j.command[0] = other
	wait(t, first, j.start(1)).wantFailure(
		fmt.Sprintf("rank 0 runs with a binary of %d bytes", len(text)), fmt.Sprintf("rank 1 with a binary of %d bytes", len(text)+1))
}
