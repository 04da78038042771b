package launch

import (
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"time"

	"github.com/commopt/commopt/internal/job/warning"
	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

// mains are the programs that are more than a body for comm.Main.
var mains = map[string]func(){
	"catch":    func() { catch(1) },
	"stubborn": func() { catch(1000) },
	"compute": func() {
		par.Main(func(*par.World) error {
			fmt.Println("pid", os.Getpid())
			time.Sleep(time.Hour)
			return nil
		})
	},
	"save": func() {
		if len(os.Args) > 2 {
			fmt.Println("reading")
			_, _ = fmt.Scanln()
		}
		par.Main(func(w *par.World) error {
			step := 0
			for ; !w.Signalled(); step++ {
				if time.Sleep(time.Millisecond); step == 0 {
					fmt.Println("pid", os.Getpid())
				}
			}
			fmt.Println("saved", step)
			return nil
		})
	},
	"own profile": func() {
		_ = pprof.StartCPUProfile(io.Discard)
		comm.Main((*comm.Comm).Barrier)
	},
	"vast": func() {
		par.Main(func(w *par.World) error {
			par.NewArray[[4096]byte](par.Block(w, math.MaxInt>>8))
			return nil
		})
	},
	"globals": func() { par.Main(useGlobals) },
	"run":     func() { _ = par.Run(1, useGlobals) },
	"starter": func() { _ = startGlobals() },
	"starter with": func() { // variables, for the child alone
		for pair := range strings.FieldsSeq(os.Args[2]) {
			name, value, _ := strings.Cut(pair, "=")
			_ = os.Setenv(name, value)
		}
		_ = startGlobals()
	},
	"parent": func() {
		comm.Main(func(c *comm.Comm) error {
			if c.Rank() == 1 {
				return startGlobals()
			}
			return nil
		})
	},
	"twice": func() {
		comm.Main((*comm.Comm).Barrier)
		comm.Main((*comm.Comm).Barrier)
	},
	"setenv": func() {
		_ = os.Setenv("COMMOPT_N", "2")
		comm.Main((*comm.Comm).Barrier)
	},
	"around": func() {
		var first, second string
		fmt.Println("before")
		_, _ = fmt.Scan(&first)
		_, _ = os.Mkdir("work", 0o700), os.Chdir("work")
		status := 0
		comm.Main(func(c *comm.Comm) error {
			_, _ = fmt.Scan(&second)
			dir, err := os.Getwd()
			fmt.Printf("%d read %q and %q in %s\n", c.Rank(), first, second, filepath.Base(dir))
			if filepath.Base(filepath.Dir(dir)) == "work" {
				return fmt.Errorf("in %s", dir)
			}
			if c.Rank() == 2 {
				status = 5
			}
			return err
		})
		fmt.Println("after")
		os.Exit(status)
	},
}

// catch returns after so many warnings.
func catch(count int) {
	caught := make(chan os.Signal, 1)
	warning.Notify(caught, warning.User1, warning.User2, warning.Terminate)
	comm.Main(func(*comm.Comm) error {
		fmt.Println("pid", os.Getpid())
		for count > 0 {
			if time.Sleep(time.Millisecond); len(caught) > 0 {
				fmt.Println("caught", <-caught)
				count--
			}
		}
		return nil
	})
}

var now, dt = 0.0, 1.0

func useGlobals(w *par.World) error {
	d := par.Block(w, 100)
	a := par.NewArray[float64](d)
	for range 10 {
		dt /= 2
		now += dt
		par.For(d, func(i int) { a.Set(i, a.Get((i+1)%100)+now) })
	}
	w.Printf("%v on %d\n", a.Get(0), w.Size())
	return nil
}

func startGlobals() error {
	child := exec.Command(os.Args[0], "globals")
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	return child.Run()
}
