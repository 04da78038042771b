package launch

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/launch/agent"
	"github.com/commopt/commopt/runtime/comm"
)

// The test binary is also every program that the tests launch, and a launcher:
// its first argument says which.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || strings.HasPrefix(os.Args[1], "-") {
		for _, pair := range os.Environ() {
			if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "COMMOPT_") {
				_ = os.Unsetenv(name)
			}
		}
		_ = flag.Set("test.parallel", "4") // the tests mostly sleep
		os.Exit(m.Run())
	}
	switch name := os.Args[1]; {
	case name == agent.Command:
		os.Exit(agent.Serve(os.Args[2:]))
	case name == "newer":
		handshake.Version++
		comm.Main((*comm.Comm).Barrier)
	case name == "refuse":
		os.Exit(2)
	case name == "launcher":
		status, err := launchSelf(context.Background(), os.Args[2], os.Args[3:], nil, os.Stdout, os.Stderr)
		if err != nil {
			fmt.Fprintln(os.Stderr, "commopt:", err)
		}
		os.Exit(status)
	case name == "usage", name == "desert" && os.Getenv("COMMOPT_RANK") == "1":
		fmt.Println("no job")
	case name == "dawdle" && os.Getenv("COMMOPT_RANK") == "1":
		time.Sleep(time.Hour)
	case mains[name] != nil:
		mains[name]()
	case programs[name] == nil:
		comm.Main((*comm.Comm).Barrier)
	default:
		comm.Main(programs[name])
	}
}

func launchSelf(ctx context.Context, flags string, args []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	var o Options
	var set flag.FlagSet
	o.AddFlags(&set)
	if len(os.Args) > 1 && os.Args[1] == "launcher" {
		o.CatchSignals()
	}
	self, err := os.Executable()
	if err := errors.Join(err, set.Parse(strings.Fields(flags))); err != nil {
		return 1, err
	}
	return Run(ctx, o, self, args, stdin, stdout, stderr)
}

// onRankOne makes a program in which the others wait for rank 1.
func onRankOne(act func() error) func(c *comm.Comm) error {
	return func(c *comm.Comm) error {
		fmt.Println("pid", os.Getpid())
		if err := c.Barrier(); err != nil {
			return err
		}
		if c.Rank() == 1 {
			fmt.Println("last words")
			if err := act(); err != nil {
				return err
			}
		}
		return c.Barrier()
	}
}

var allocated []byte

var programs = map[string]func(c *comm.Comm) error{
	"error":  onRankOne(func() error { return errors.New("out of luck") }),
	"panic":  onRankOne(func() error { panic("out of luck") }),
	"exit 3": onRankOne(func() error { os.Exit(3); return nil }),
	"exit 0": onRankOne(func() error { os.Exit(0); return nil }),
	"sleep":  onRankOne(func() error { time.Sleep(time.Hour); return nil }),
	"nap":    onRankOne(func() error { time.Sleep(1500 * time.Millisecond); return nil }),
	"listen": onRankOne(func() error { _, err := io.ReadAll(os.Stdin); return err }),
	"child": onRankOne(func() error {
		child := exec.Command("sleep", "3600")
		child.Stdout = os.Stdout
		if err := child.Start(); err != nil {
			return err
		}
		fmt.Println("pid", child.Process.Pid)
		return nil
	}),
	"spin": func(c *comm.Comm) error {
		fmt.Println("pid", os.Getpid())
		for {
			if err := c.Barrier(); err != nil {
				return err
			}
		}
	},
	"ring": func(c *comm.Comm) error {
		data := make([]byte, 8_000_000)
		if err := comm.Send(c, data, (c.Rank()+1)%c.Size(), 0); err != nil {
			return err
		}
		_, err := comm.Recv(c, data, comm.AnySource, 0)
		return err
	},
	"jilt": func(c *comm.Comm) (err error) {
		if c.Rank() == 0 {
			_, err = comm.Recv[int](c, nil, 1, 0)
		}
		return err
	},
	"leak": func(c *comm.Comm) error { return comm.Send(c, make([]int, 3), 0, 5) },
	"chatter": func(c *comm.Comm) error {
		for _, length := range []int{10, 100, 300_000, 10, 5000} {
			for range 10 {
				fmt.Print(strings.Repeat(fmt.Sprint(c.Rank()), length/10))
			}
			fmt.Println()
		}
		fmt.Print(c.Rank())
		return nil
	},
	"stumble": func(c *comm.Comm) error { // reads a little more each time, until it has all
		tries, _ := os.ReadDir(os.Args[2])
		if c.Rank() > 0 {
			return nil
		}
		input, _ := io.ReadAll(io.LimitReader(os.Stdin, 100<<(10*len(tries))))
		if fmt.Printf("%x\n", sha256.Sum256(input)); len(tries) == 2 {
			return nil
		}
		_, err := os.MkdirTemp(os.Args[2], "")
		return errors.Join(err, errors.New("stumbled"))
	},
	"ask": func(c *comm.Comm) (err error) {
		if c.Rank() == 0 {
			var n int
			fmt.Print("how many? ")
			_, err = fmt.Scan(&n)
			fmt.Println("got", n)
		}
		return err
	},
	"allocate": func(c *comm.Comm) error {
		allocated = make([]byte, 32<<20<<c.Rank())
		return nil
	},
	"stop profile": func(*comm.Comm) error {
		pprof.StopCPUProfile()
		return nil
	},
	"digest": func(c *comm.Comm) error {
		input, err := io.ReadAll(os.Stdin)
		fmt.Printf("%d: %d %x %q %q\n", c.Rank(), len(input), sha256.Sum256(input), os.Args[2:], os.Getenv("COMMOPT_SECRET"))
		return err
	},
}
