package clustertest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/reaper"
	"github.com/commopt/commopt/internal/testtools/soak"
	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

var (
	long = os.Getenv("COMMOPT_TEST_LONG") != ""

	// binaries holds the next two. Hosts that share no disk do not see it.
	binaries      string
	tool, program string
)

// The test binary is also every program that the tests launch: its first argument says which.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "save" {
		par.Main(save)
		return
	}
	if len(os.Args) > 1 && programs[os.Args[1]] != nil {
		if os.Args[1] == "newer" && cmp.Or(os.Getenv("COMMOPT_RANK"), os.Getenv("PMI_RANK"), os.Getenv("OMPI_COMM_WORLD_RANK"), os.Getenv("SLURM_PROCID")) == "2" {
			handshake.Version++
		}
		comm.Main(programs[os.Args[1]])
		return
	}
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "COMMOPT_") {
			_ = os.Unsetenv(name)
		}
	}
	_ = flag.Set("test.parallel", "6") // the tests mostly wait
	if long {
		remove, err := install()
		if err != nil {
			panic(err)
		}
		defer remove()
	}
	m.Run()
}

func install() (remove func(), err error) {
	if binaries, remove, err = reaper.TempDir("commopt-clusters-"); err != nil {
		return nil, err
	}
	self, err := os.ReadFile("/proc/self/exe")
	program = binaries + "/program"
	if err := errors.Join(err, os.WriteFile(program, self, 0o700)); err != nil {
		return nil, err
	}
	tool, err = soak.BuildTool(context.Background(), binaries)
	return remove, err
}

const longLine = 300_000

var programs = map[string]func(c *comm.Comm) error{
	"sum":   sum,
	"own":   own,
	"newer": sum, // with a rank 2 of the next release
	"shift": func(c *comm.Comm) error {
		got := make([]int, 1)
		for distance := 1; distance < c.Size(); distance *= 3 {
			from := (c.Rank() + c.Size() - distance) % c.Size()
			if _, err := comm.Sendrecv(c, []int{c.Rank()}, (c.Rank()+distance)%c.Size(), 0, got, from, 0); err != nil || got[0] != from {
				return fmt.Errorf("got %d from rank %d: %w", got[0], from, err)
			}
		}
		return sum(c)
	},
	"spin": spin,
	"spin-with-children": func(c *comm.Comm) error {
		if err := exec.Command("sleep", "3600").Start(); err != nil {
			return err
		}
		return spin(c)
	},
	"compute": func(c *comm.Comm) error {
		introduce(c)
		time.Sleep(time.Hour)
		return nil
	},
	"flood": func(c *comm.Comm) error {
		introduce(c)
		for data := make([]byte, 1<<20); ; time.Sleep(10 * time.Millisecond) {
			if err := comm.Bcast(c, data, 0); err != nil {
				return err
			}
		}
	},
	"hog": onRankTwo(func() {
		if err := syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: 1 << 30, Max: 1 << 30}); err != nil {
			panic(err)
		}
		fmt.Println(len(append([]byte(os.Args[0]), make([]byte, 2<<30)...)))
	}),
	"crash": onRankTwo(func() {
		fmt.Println("last words")
		fmt.Fprint(os.Stderr, "and half a line")
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}),
	"exit":  onRankTwo(func() { os.Exit(128 + int(syscall.SIGSTOP)) }), // to a shell, that looks like a signal
	"panic": onRankTwo(func() { panic("out of luck") }),
	"chatter": func(c *comm.Comm) error {
		for range 3 {
			for range 10 {
				fmt.Print(strings.Repeat(fmt.Sprint(c.Rank()), longLine/10))
			}
			fmt.Println()
		}
		return nil
	},
	"digest": func(c *comm.Comm) error {
		if c.Rank() > 0 {
			return nil
		}
		input, err := io.ReadAll(os.Stdin)
		fmt.Printf("input %x\n", sha256.Sum256(input))
		if mark := os.Args[len(os.Args)-1]; len(os.Args) > 2 && os.Mkdir(mark, 0o700) == nil {
			return errors.New("the first try fails")
		}
		return err
	},
	"describe": func(c *comm.Comm) error {
		self, _ := os.Executable()
		dir, err := os.Getwd()
		fmt.Printf("rank %d: %q %q in %s, copied %v\n", c.Rank(), os.Args[2:], os.Getenv("EXTRA"), dir, strings.Contains(self, "commopt-run-"))
		return err
	},
	"nest": func(c *comm.Comm) error {
		child := exec.Command(os.Args[0], "sum")
		child.Env, child.Stdout, child.Stderr = append(os.Environ(), "COMMOPT_N=2"), os.Stdout, os.Stderr
		return child.Run()
	},
}

func sum(c *comm.Comm) error {
	total := make([]int, 1)
	if err := comm.Allreduce(c, []int{c.Rank()}, total, comm.Sum); err != nil || c.Rank() > 0 {
		return err
	}
	fmt.Printf("%d ranks, sum %d\n", c.Size(), total[0])
	return nil
}

func introduce(c *comm.Comm) { fmt.Printf("rank %d is process %d\n", c.Rank(), os.Getpid()) }

// spin has every pair of ranks talk, for ever.
func spin(c *comm.Comm) error {
	introduce(c)
	for ; ; time.Sleep(20 * time.Millisecond) {
		if err := comm.Alltoall(c, make([]int, c.Size()), make([]int, c.Size())); err != nil {
			return err
		}
	}
}

// onRankTwo makes a program in which the others wait for rank 2.
func onRankTwo(act func()) func(c *comm.Comm) error {
	return func(c *comm.Comm) error {
		if err := c.Barrier(); err != nil {
			return err
		}
		if c.Rank() == 2 {
			act()
		}
		return c.Barrier()
	}
}
