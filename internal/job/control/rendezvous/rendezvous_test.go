package rendezvous

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/settings"
)

// setOnly leaves an environment of only the given NAME=value words.
func setOnly(t *testing.T, pairs ...string) {
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); value != "" && name != "" && name != "TMPDIR" && !strings.EqualFold(name, "SystemRoot") {
			t.Setenv(name, "")
		}
	}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
}

func take(t *testing.T, pairs ...string) (*Member, settings.Settings, error) {
	setOnly(t, pairs...)
	job, err := settings.FromEnvironment()
	if err != nil {
		t.Fatal(err)
	}
	member, err := Take(&job)
	return member, job, err
}

func TestWhoAmI(t *testing.T) {
	const (
		meet  = " COMMOPT_SECRET=s COMMOPT_RENDEZVOUS=node1:7000"
		step  = " SLURM_PROCID=2 SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=3"
		batch = " SLURM_PROCID=0 SLURM_NTASKS=8"
		ompi  = " OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=4 PMIX_RANK=1"
	)
	for variables, want := range map[string]string{
		"":                                         "alone with 1",
		"COMMOPT_ALONE=1" + step + meet:            "alone with 1",
		batch:                                      "alone with 1",
		"COMMOPT_N=5":                              "5 processes",
		"COMMOPT_N=5" + batch:                      "5 processes",
		"COMMOPT_N=5 COMMOPT_ALONE=1" + step:       "5 processes",
		"PMI_RANK=0 PMI_SIZE=1 PMI_FD=99":          "alone with 1",
		"PMI_RANK=0 PMI_SIZE=1 COMMOPT_N=5":        "5 processes",
		step + meet:                                "rank 2 of 3",
		ompi + step + meet:                         "rank 1 of 4",
		"PMI_RANK=5 PMI_SIZE=6 PMI_FD=99" + step:   "rank 5 of 6",
		"PALS_RANKID=3 COMMOPT_N=4" + meet:         "rank 3 of 4",
		"COMMOPT_RANK=0 COMMOPT_N=2" + ompi + meet: "rank 0 of 2",

		step:                        "srun started this process as rank 2 of 3, but it cannot find the others: use srun --mpi=pmi2",
		step + " COMMOPT_ALONE=0":   "cannot find the others",
		ompi + " COMMOPT_SECRET=s":  "cannot find the others",
		"PMI_RANK=0 PMI_SIZE=2":     "cannot find the others",
		"PMIX_RANK=0" + meet:        "does not say of how many",
		"COMMOPT_N=2" + ompi + meet: "rank 1 of 4, but COMMOPT_N is 2",
		"PMI_RANK=2 PMI_SIZE=2":     `invalid value "2" for PMI_SIZE`,
		meet:                        "a rank needs all of",

		"PMIX_RANK=2 COMMOPT_N=2" + meet:                  "but COMMOPT_N is 2",
		"PMI_RANK=0 PMI_SIZE=9999999 PMI_FD=99":           "a job has 1 to",
		ompi + " COMMOPT_SECRET=s COMMOPT_RENDEZVOUS=/no": "neither a folder on this host nor HOST:PORT",
		ompi + meet + "0":                                 "neither a folder on this host nor HOST:PORT",
		ompi + meet + "x":                                 "neither a folder on this host nor HOST:PORT",
		ompi + meet + ",node2":                            "neither a folder on this host nor HOST:PORT",
	} {
		t.Run(variables, func(t *testing.T) {
			descend(t, false)
			setOnly(t, strings.Fields(variables)...)
			if job, wanted := WantsProcesses(); wanted {
				if got := fmt.Sprint(job.Ranks, " processes"); got != want {
					t.Errorf("got %s, want %s", got, want)
				}
				return
			}
			member, job, err := take(t, strings.Fields(variables)...)
			got := fmt.Sprint("alone with ", job.Ranks)
			if err != nil {
				got = err.Error()
			} else if member != nil {
				got = fmt.Sprintf("rank %d of %d", member.Rank, job.Ranks)
				if again, err := Take(&job); again != nil || err != nil {
					t.Errorf("a child would get %+v, %v", again, err)
				}
			}
			if !strings.Contains(got, want) || err != nil && strings.HasPrefix(want, "rank ") && !strings.Contains(want, "but") {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestMeetingInAFolder(t *testing.T) {
	folder := t.TempDir()
	member := func(rank, step int) (*Member, settings.Settings) {
		s, job, err := take(t, fmt.Sprint("SLURM_PROCID=", rank), "SLURM_STEP_NUM_TASKS=2", fmt.Sprint("SLURM_STEP_ID=", step),
			"COMMOPT_SECRET=the secret", "COMMOPT_RENDEZVOUS="+folder, "COMMOPT_IFACE=127.0.0.1")
		if err != nil {
			t.Fatal(err)
		}
		return s, job
	}
	host, job := member(0, 1)
	guest, _ := member(1, 1)
	ofAnotherJob, hasty := member(1, 2)

	// A killed job has left a note that leads nowhere.
	if err := host.Store.Post(t.Context(), control.Invitation{Addresses: "@commopt-test-nobody"}); err != nil {
		t.Fatal(err)
	}
	joined := make(chan error)
	go func() {
		line, _, err := guest.Join(job)
		if err == nil {
			defer line.Close()
		}
		joined <- err
	}()
	hasty.Timeout = 30 * time.Millisecond
	if _, _, err := ofAnotherJob.Join(hasty); err == nil || !strings.Contains(err.Error(), "rank 0 has left no address in "+folder) {
		t.Error(err)
	}

	coordinator, err := control.NewCoordinator(job, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	server, _, err := host.Host(coordinator, job)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if err := <-joined; err != nil {
		t.Error(err)
	}
	if text, err := os.ReadFile(host.Store.(*note).path); err != nil || string(text) != server.Address()+"\n" {
		t.Errorf("the note holds %q, %v", text, err)
	}
	host.Store.Withdraw()
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("left are %v", left)
	}
}
