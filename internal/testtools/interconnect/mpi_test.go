package interconnect

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/testtools/testnet"
)

// An implementation of MPI, by the names that Debian gives its programs.
type implementation struct {
	compiler string
	launcher []string
	overTCP  []string // the variables that have it use TCP, even within a host
}

var implementations = map[string]implementation{
	"Open MPI": {"mpicc.openmpi", []string{"mpirun.openmpi", "--allow-run-as-root", "--oversubscribe"}, []string{"OMPI_MCA_btl=self,tcp", "PMIX_MCA_ptl_tcp_if_include=eth0", "PMIX_MCA_ptl_tcp_remote_connections=1"}},
	"MPICH":    {"mpicc.mpich", []string{"mpiexec.hydra"}, []string{"MPIR_CVAR_NOLOCAL=1", "UCX_TLS=self,tcp"}},
}

func received(h *testnet.Host) int {
	count, _ := strconv.Atoi(strings.TrimSpace(h.Run("cat", "/sys/class/net/eth0/statistics/rx_bytes")))
	return count
}

func TestMPI(t *testing.T) {
	needLong(t)
	for name, mpi := range implementations {
		t.Run(name, func(t *testing.T) {
			testnet.Need(t, mpi.compiler, mpi.launcher[0])
			t.Setenv("MPICC", mpi.compiler)
			binary, host := build(t, mpi.compiler, gocmd.MPI), testnet.New(t, 1).Hosts[0]
			runBy := func(t *testing.T, launcher []string, ranks int, program string, environment ...string) outcome {
				t.Helper()
				args := slices.Concat(launcher[1:], []string{"-n", strconv.Itoa(ranks), binary, program})
				return wait(t, start(t, host.Command(launcher[0], args...), environment...))
			}

			// spread returns the host of ranks 3 and 4, once a mebibyte has come to it.
			spread := func(t *testing.T, program string, environment ...string) (*process, *testnet.Host) {
				hosts := testnet.New(t, 2).Hosts
				args := slices.Concat(mpi.launcher[1:], []string{"-n", "3", binary, program, ":", "-n", "2"}, hosts[1].Prefix(), []string{binary, program})
				job := start(t, hosts[0].Command(mpi.launcher[0], args...), slices.Concat(mpi.overTCP, environment)...)
				for began := time.Now(); received(hosts[1]) < 1<<20; time.Sleep(100 * time.Millisecond) {
					if time.Since(began) > hang {
						t.Fatalf("only %d bytes came by the network:\n%s", received(hosts[1]), wait(t, job).output)
					}
				}
				return job, hosts[1]
			}

			t.Run("conformance", func(t *testing.T) {
				stats, want := counting(t)
				runBy(t, mpi.launcher, 5, conform, stats).wantSuccess()
				want(0, 0)
				for _, setting := range []string{"SYNC_SENDS=1", "EAGER=0", "EAGER=1G", "UNEXPECTED=64K"} {
					runBy(t, mpi.launcher, 5, conform, "COMMOPT_"+setting).wantSuccess()
				}
			})
			t.Run("conformance on two hosts", func(t *testing.T) {
				job, _ := spread(t, conform)
				wait(t, job).wantSuccess()
			})
			t.Run("partition", func(t *testing.T) {
				job, far := spread(t, "flood", "COMMOPT_NETWORK_TIMEOUT=2s")
				far.Cut()
				wait(t, job).wantFailure("is cut off: its host has not answered for 2s")
			})
			t.Run("partition of MPI's network alone", func(t *testing.T) {
				job, far := spread(t, "flood", "COMMOPT_PORTS=7000", "COMMOPT_TIMEOUT=3s")
				far.Filter(`iifname "eth0" tcp sport != 7000 drop`)
				wait(t, job).wantFailure("commopt: timeout")
			})
			t.Run("without MPI's transport", func(t *testing.T) {
				stats, want := counting(t)
				runBy(t, mpi.launcher, 3, "greet", stats, "COMMOPT_TRANSPORT=shm").wantSuccess("from 3 ranks")
				want(0, 3)
				runBy(t, mpi.launcher, 1, "greet").wantSuccess("from 1 ranks")
				wait(t, start(t, host.Command(binary, "greet"), "COMMOPT_N=3")).wantSuccess("from 3 ranks")
			})
			t.Run("faults", func(t *testing.T) {
				for program, want := range map[string]string{
					"fail":     "commopt: rank 2: out of luck",
					"crash":    "commopt: rank 2: panic at",
					"exit":     "commopt: rank 2 has gone",
					"die":      "commopt: rank 2 has gone",
					"deadlock": "commopt: deadlock",
				} {
					runBy(t, mpi.launcher, 3, program).wantFailure(want)
				}
				runBy(t, mpi.launcher, 3, "sleep", "COMMOPT_TIMEOUT=1s").wantFailure("commopt: timeout: rank 2")
				runBy(t, mpi.launcher, 3, "greet", "COMMOPT_STATS=/no/such/folder/stats.json").wantFailure("commopt:")
			})
			for otherName, other := range implementations {
				if otherName != name {
					t.Run("under the launcher of "+otherName, func(t *testing.T) {
						testnet.Need(t, other.launcher[0])
						o := runBy(t, other.launcher, 2, "greet")
						if o.wantFailure(); !strings.Contains(o.output, "of 2, but "+name) || strings.Contains(o.output, "greetings") {
							t.Error(o.output)
						}
					})
				}
			}
		})
	}
}

func TestTheDefaultBuildHasNoMPI(t *testing.T) {
	needLong(t)
	wait(t, start(t, exec.Command(build(t, "plain"), "greet"), "COMMOPT_TRANSPORT=mpi")).wantFailure("needs a binary from `commopt build -mpi`")
}
