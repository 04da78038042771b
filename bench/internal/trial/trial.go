// Package trial owns how the kernels written in Go are timed, and the line that
// they print. kernels/peer/common.h does the same for those in C.
package trial

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"runtime/pprof"
	"strconv"
	"strings"
	"time"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

// Options are the flags that every kernel takes.
type Options struct {
	N      int
	Steps  int // in a trial; 1 unless the kernel calls StepsFlag
	Trials int

	profile string
	ranks   int
}

// Flags defines the flags, with these defaults.
func Flags(n, trials int) *Options {
	o := &Options{Steps: 1}
	CountFlag(&o.N, "n", n, "the `number` of indices along an axis")
	CountFlag(&o.Trials, "trials", trials, "the `number` of trials, of which the fastest counts")
	flag.StringVar(&o.profile, "cpuprofile", "", "write a profile of rank 0's trials, with what prepares them, to `file`")
	flag.IntVar(&o.ranks, "ranks", 0, "run this `number` of ranks in one process, if the kernel can")
	return o
}

// Main is par.Main, or par.Run under -ranks.
func (o *Options) Main(body func(*par.World) error) {
	if o.ranks == 0 {
		par.Main(body)
	} else if err := par.Run(o.ranks, body); err != nil {
		log.Fatal(err)
	}
}

// StepsFlag defines -steps, for a kernel in which each step feeds the next.
func (o *Options) StepsFlag(steps int) *Options {
	CountFlag(&o.Steps, "steps", steps, "the `number` of steps in a trial")
	return o
}

// CountFlag defines a flag whose value is positive and fits in 32 bits.
func CountFlag(into *int, name string, value int, usage string) {
	*into = value
	flag.Func(name, fmt.Sprintf("%s (default %d)", usage, value), func(text string) (err error) {
		if *into, err = strconv.Atoi(text); err != nil || *into < 1 || *into > math.MaxInt32 {
			return fmt.Errorf("want a number from 1 to %d", math.MaxInt32)
		}
		return nil
	})
}

// A Kernel is the work to time. The parts are separate functions so that the
// optimizer cannot move a request from Step to before the clock starts.
type Kernel struct {
	Prepare func(trial int) // optional, and not timed
	Step    func()
	Check   func() error // after the last trial
}

// Run times k on the ranks of c, or alone if c is nil. A trial starts at a
// barrier and takes as long as its slowest rank. If the check passes, Run prints
// the fastest trial's time per step, and the most memory that a rank has held.
func (o *Options) Run(c *comm.Comm, k Kernel) error {
	first := c == nil || c.Rank() == 0
	if first && o.profile != "" {
		file, err := os.Create(o.profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
	}
	seconds, err := o.fastest(c, k)
	if first {
		pprof.StopCPUProfile()
	}
	if err != nil {
		return err
	}
	if err := k.Check(); err != nil {
		return err
	}
	peak, err := PeakBytes(c)
	if first && err == nil {
		fmt.Printf("%.6g ms/step, %.1f MB\n", seconds*1e3/float64(o.Steps), peak/1e6)
	}
	return err
}

func (o *Options) fastest(c *comm.Comm, k Kernel) (float64, error) {
	best := math.Inf(1)
	for trial := range o.Trials {
		if k.Prepare != nil {
			k.Prepare(trial)
		}
		if c != nil {
			if err := c.Barrier(); err != nil {
				return 0, err
			}
		}
		start := time.Now()
		for range o.Steps {
			k.Step()
		}
		seconds, err := greatest(c, time.Since(start).Seconds())
		if err != nil {
			return 0, err
		}
		best = min(best, seconds)
	}
	return best, nil
}

func greatest(c *comm.Comm, x float64) (float64, error) {
	if c == nil {
		return x, nil
	}
	var all [1]float64
	err := comm.Allreduce(c, []float64{x}, all[:], comm.Max)
	return all[0], err
}

// PeakBytes returns the most that a rank's process has had resident, or 0 where the
// system does not say. Getrusage would count the launcher too, from before exec.
func PeakBytes(c *comm.Comm) (float64, error) {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return greatest(c, kibibytes*1024)
}

// Wrong turns a count of wrong elements into the outcome of a check.
func Wrong(count int) error {
	if count != 0 {
		return fmt.Errorf("%d elements of the result are wrong", count)
	}
	return nil
}
