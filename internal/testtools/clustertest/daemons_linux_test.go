package clustertest

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/job/launch/subprocess"
	"github.com/commopt/commopt/internal/testtools/testnet"
)

// patience is for anything that would otherwise hang.
const patience = 45 * time.Second

func eventually(t *testing.T, what func() string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain: ", what())
		}
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// tempDir has a short name without odd characters, unlike t.TempDir: sockets go there.
func tempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "commopt-test-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// startDaemon runs command until the test ends, and waits until it is ready.
func startDaemon(t *testing.T, command *exec.Cmd, ready func() bool) {
	t.Helper()
	log := new(transcript)
	command.Stdout, command.Stderr, command.WaitDelay = log, log, time.Second
	exited, err := subprocess.Start(command)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = command.Process.Kill()
		<-exited
	})
	eventually(t, func() string { return fmt.Sprint(command, "\n", log) }, ready)
}

func listens(host *testnet.Host, port string) func() bool {
	return func() (up bool) {
		host.Do(func() {
			if conn, err := net.Dial("tcp", net.JoinHostPort(host.IPv4.String(), port)); err == nil {
				up = conn.Close() == nil
			}
		})
		return up
	}
}

// logins are the sshds of some hosts, which ssh knows as node1, node2 and so on.
type logins struct {
	ssh     string // a command of one word
	home    string
	scratch string // their TMPDIR
	daemons []int
}

// startLogins runs setup, a shell command, in each host's own view of the files.
func startLogins(t *testing.T, hosts []*testnet.Host, setup string) *logins {
	testnet.Need(t, "ssh", "ssh-keygen", "sshd", "unshare")
	sshd, _ := exec.LookPath("sshd")
	dir := tempDir(t)
	l := &logins{ssh: dir + "/ssh", home: tempDir(t), scratch: tempDir(t)}
	hosts[0].Run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", dir+"/key")
	public, err := os.ReadFile(dir + "/key.pub")
	if err != nil {
		t.Fatal(err)
	}
	write(t, dir+"/known", "* "+string(public))
	write(t, dir+"/sshd_config", fmt.Sprintf(`HostKey %[1]s/key
AuthorizedKeysFile %[1]s/key.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
PermitUserRC no
SetEnv HOME=%[2]s TMPDIR=%[3]s
`, dir, l.home, l.scratch))
	var names strings.Builder
	for i, host := range hosts {
		fmt.Fprintf(&names, "Host node%d\nHostName %v\n", i+1, host.IPv4)
		daemon := host.Command("unshare", "--mount", "--uts", "sh", "-ec",
			fmt.Sprintf("hostname node%d; mount -t tmpfs none /run; mkdir -m 755 /run/sshd; %s\nexec %s -D -e -f %s/sshd_config", i+1, setup, sshd, dir))
		startDaemon(t, daemon, listens(host, "22"))
		l.daemons = append(l.daemons, daemon.Process.Pid)
	}
	write(t, dir+"/ssh_config", names.String()+fmt.Sprintf(`Host *
IdentityFile %[1]s/key
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile %[1]s/known
BatchMode yes
KexAlgorithms curve25519-sha256
Ciphers aes128-gcm@openssh.com
`, dir))
	hosts[0].Run("install", "-m", "700", write(t, dir+"/script", fmt.Sprintf("#!/bin/sh\nexec ssh -F %s/ssh_config \"$@\"\n", dir)), l.ssh)
	return l
}

// startSlurm makes a cluster of one node, and returns the variable that selects it.
func startSlurm(t *testing.T, host *testnet.Host) (variable string) {
	testnet.Need(t, "munged", "slurmctld", "slurmd", "srun", "sbatch", "sinfo")
	dir := tempDir(t)
	name, _ := os.Hostname()
	name, _, _ = strings.Cut(name, ".")
	variable = "SLURM_CONF=" + write(t, dir+"/slurm.conf", fmt.Sprintf(`ClusterName=test
SlurmctldHost=%[2]s(%[3]v)
SlurmUser=root
AuthInfo=socket=%[1]s/munge
StateSaveLocation=%[1]s
SlurmdSpoolDir=%[1]s
SlurmctldPidFile=%[1]s/slurmctld.pid
SlurmdPidFile=%[1]s/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=%[2]s NodeAddr=%[3]v CPUs=128
PartitionName=all Nodes=ALL Default=YES
`, dir, name, host.IPv4))
	write(t, dir+"/cgroup.conf", "CgroupPlugin=cgroup/v1\n")
	command := func(name string, args ...string) *exec.Cmd {
		return host.Command("env", append([]string{variable, name}, args...)...)
	}
	startDaemon(t, command("munged", "--foreground", "--force", "--socket", dir+"/munge", "--pid-file", dir+"/munge.pid",
		"--seed-file", dir+"/munge.seed", "--key-file", write(t, dir+"/munge.key", rand.Text()+rand.Text())),
		func() bool { return len(glob(dir, "munge")) > 0 })
	startDaemon(t, command("slurmctld", "-D"), listens(host, "6817"))
	startDaemon(t, command("slurmd", "-D", "-N", name), func() bool {
		state, _ := command("sinfo", "--noheader", "--format=%t").Output()
		return string(state) == "idle\n"
	})
	return variable
}

func glob(dir, pattern string) []string {
	found, _ := filepath.Glob(filepath.Join(dir, pattern))
	return found
}
