package clustertest

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

var oddArguments = []string{"", "a b", `'"\`, "$HOME `id` $(id)", "*;|&!~#", "two\nlines", "-n", "\xff\xfe"}

func TestSSHWithoutASharedDisk(t *testing.T) {
	t.Parallel()
	j := overSSH(t, "mount -t tmpfs none "+binaries)
	write(t, j.logins.home+"/.bashrc", "echo Welcome; printf 'no newline'")
	j.login.Filter("iifname eth0 tcp flags syn / syn,ack drop") // the nodes cannot dial the launcher
	hostFile := write(t, j.dir+"/hosts", "node1 slots=2\n\n# spare\nnode2\n")
	j.launcher = []string{tool, "run", "-hostfile", hostFile, "-env", "EXTRA"}
	j.set("EXTRA=it's $1").start(append([]string{"describe"}, oddArguments...)...).succeeds()
	var want []string
	for rank := range 3 {
		want = append(want, fmt.Sprintf("rank %d: %q %q in %s, copied true\n", rank, oddArguments, "it's $1", j.dir))
	}
	if !slices.Equal(slices.Sorted(strings.Lines(j.stdout.String())), want) {
		t.Errorf("want\n%s\n%s", want, j.said())
	}

	j.launcher = []string{tool, "run", "-hosts", "node1,node2"}
	pids := j.start("spin-with-children").awaitRanks(2)
	if copies := glob(j.logins.scratch, "commopt-*/*"); len(copies) != 4 {
		t.Errorf("want an agent and a program for each host, but have %v", copies)
	}
	wantSecretHidden(t, pids[0])
	j.signal(j.command.Process.Pid, syscall.SIGKILL)
	j.wait()
}

// variableOf returns what one of the test's ranks was started with.
func variableOf(pid int, name string) string {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	_, rest, _ := strings.Cut(string(environment), name+"=")
	value, _, _ := strings.Cut(rest, "\x00")
	return value
}

func wantSecretHidden(t *testing.T, rank int) {
	secret := variableOf(rank, "COMMOPT_SECRET")
	if len(secret) < 16 {
		t.Fatalf("the secret is %q", secret)
	}
	for _, path := range glob("/proc", "[0-9]*/cmdline") {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), secret) {
			t.Errorf("the secret is in %q", line)
		}
	}
}

func TestSSHWithASharedDisk(t *testing.T) {
	t.Parallel()
	j := underSSH(t)
	j.launcher = []string{tool, "run", "-n", "5", "-hosts", "localhost,node1,node2"}
	if j.start("describe").succeeds(); strings.Count(j.stdout.String(), "copied false") != 5 {
		t.Error(j.said())
	}

	j.launcher = []string{tool, "run", "-hosts", "node1,root@" + j.login.IPv4.String()}
	j.start("sum").failsWith(`host root@10\S+, of rank 1: .* exit status 255`)
	j.printed("Connection refused")

	j.startCommand(tool, "run", "-hosts", "node1", "/bin/sh", "-c", "exit 7").failsWith("rank 0 exited with status 7, on node1")
	j.startCommand("sh", "-c", tool+" run -hosts node1 /usr/bin/yes | head -1").wait()
}

func TestSSHToAnotherPlatform(t *testing.T) {
	t.Parallel()
	j := underSSH(t)
	bin := tempDir(t)
	j.login.Run("install", write(t, j.dir+"/uname", "#!/bin/sh\necho Plan9 mips\n"), bin)
	write(t, j.logins.home+"/.bashrc", "PATH="+bin+":/usr/bin:/bin")
	j.start("sum").fails()
	j.printed("runs Plan9 mips", "needs commopt on its PATH")
	j.login.Run("ln", "-s", tool, bin)
	j.start("sum").succeeds("4 ranks")
}

func TestKilledAgent(t *testing.T) {
	t.Parallel()
	j := overSSH(t, "mount -t tmpfs none "+binaries)
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", j.start("spin-with-children").awaitRanks(4)[2]))
	_, parent, _ := strings.Cut(string(status), "PPid:")
	var agent int
	if _, err := fmt.Sscan(parent, &agent); err != nil {
		t.Fatal(err)
	}
	j.signal(agent, syscall.SIGKILL)
	j.failsWith("host node2, of rank 2 to rank 3: the connection has closed")
}

// The strangers outnumber the agent's descriptors, though not the launcher's.
func TestStrangersAtAnAgent(t *testing.T) {
	t.Parallel()
	j := overSSH(t, "ulimit -n 128")
	pids := j.start("spin").awaitRanks(4)
	j.nodes[1].Do(func() {
		for range 300 {
			conn, err := net.DialTimeout("tcp", variableOf(pids[2], "COMMOPT_COORDINATOR"), patience)
			if err == nil {
				t.Cleanup(func() { _ = conn.Close() })
				_ = conn.SetDeadline(time.Now().Add(patience))
				_, err = conn.Read(make([]byte, 1)) // of the greeting
			}
			if err != nil {
				t.Fatal(err, "\n", j.said())
			}
		}
	})
	j.signal(pids[3], syscall.SIGKILL)
	j.failsWith("rank 3 was killed")
}

func TestCutBetweenTwoNodesOnly(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"spin", "flood"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			j := underSSH(t)
			j.set("COMMOPT_NETWORK_TIMEOUT=2s").start(program).awaitRanks(4)
			j.nodes[1].Filter(fmt.Sprintf("ip saddr %v drop", j.nodes[0].IPv4))
			j.struck = time.Now()
			j.failsWith(`rank \d: lost the connection to rank \d: its host has not answered for 2s`)
		})
	}
}

// Rank 2 leaves its buffers full, and then its node is cut off for less than the limit.
func TestNeitherAStopNorAGlitchIsAPartition(t *testing.T) {
	t.Parallel()
	for name, newJob := range map[string]func(*testing.T) *job{"ssh": underSSH, "script": underScript} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t)
			pids := j.set("COMMOPT_NETWORK_TIMEOUT=3s", "COMMOPT_EAGER=8M").start("flood").awaitRanks(4)
			j.signal(pids[2], syscall.SIGSTOP)
			time.Sleep(5 * time.Second)
			j.signal(pids[2], syscall.SIGCONT)
			j.nodes[1].Cut()
			time.Sleep(500 * time.Millisecond)
			j.nodes[1].Heal()
			time.Sleep(time.Second)
			j.signal(pids[3], syscall.SIGKILL)
			j.failsWith("rank 3 (was killed|has gone)")
		})
	}
}

func TestSlowReaderIsNoPartition(t *testing.T) {
	t.Parallel()
	j := underSSH(t)
	pipeline := " run -hosts node1 -network-timeout 2s /usr/bin/seq 1000000 | { read first; sleep 3; wc -l; }"
	j.startCommand("sh", "-c", tool+pipeline).succeeds("999999\n")
}

func TestRestartOverSSH(t *testing.T) {
	t.Parallel()
	j := underSSH(t)
	digest := j.feed(launcher{})
	if j.set("COMMOPT_RESTARTS=2").start("digest", j.dir+"/tried").wait() != 0 || j.stdout.String() != digest+digest {
		t.Error(j.said())
	}
	j.printed("commopt: rank 0: the first try fails\ncommopt: restart 1 of 2\n")
}
