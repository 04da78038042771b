// Probe is the Go side of the message benchmark. It measures as ../peer/probe.c
// does, and rank 0 prints one number.
//
//	probe KERNEL BYTES ITERATIONS
package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/commopt/commopt/runtime/comm"
)

const trials = 20

// A kernel returns one step, and a check of what the steps did.
type kernel func(c *comm.Comm, bytes int) (step func() error, check func() bool)

var kernels = map[string]kernel{"pingpong": pingpong, "allreduce": allreduce, "token": token}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: probe pingpong|allreduce|token|allocations|idle BYTES ITERATIONS")
	}
	name := os.Args[1]
	bytes, bytesErr := strconv.Atoi(os.Args[2])
	iterations, iterationsErr := strconv.Atoi(os.Args[3])
	if bytesErr != nil || iterationsErr != nil || bytes < 1 || iterations < 0 {
		log.Fatal("probe: BYTES and ITERATIONS must be positive numbers")
	}
	comm.Main(func(c *comm.Comm) (err error) {
		var result float64
		switch {
		case c.Size() < 2:
			return errors.New("the probe needs two ranks")
		case name == "allocations":
			result, err = allocations(c, bytes, iterations)
		case name == "idle":
			result, err = idle(c, time.Duration(iterations)*time.Millisecond)
		case kernels[name] != nil:
			result, err = fastest(c, kernels[name], bytes, iterations)
		default:
			return fmt.Errorf("there is no kernel %q", name)
		}
		if c.Rank() == 0 && err == nil {
			fmt.Println(result)
		}
		return err
	})
}

// fastest returns the microseconds of a step in the fastest of the trials.
func fastest(c *comm.Comm, k kernel, bytes, iterations int) (float64, error) {
	step, check := k(c, bytes)
	best := math.Inf(1)
	for range trials {
		if err := c.Barrier(); err != nil {
			return 0, err
		}
		start := time.Now()
		if err := repeat(step, iterations); err != nil {
			return 0, err
		}
		best = min(best, time.Since(start).Seconds())
	}
	if !check() {
		return 0, errors.New("wrong payload")
	}
	return best / float64(iterations) * 1e6, nil
}

func repeat(step func() error, iterations int) error {
	for range iterations {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// pingpong is a round trip between the first rank and the last.
func pingpong(c *comm.Comm, bytes int) (func() error, func() bool) {
	last := c.Size() - 1
	if c.Rank() != 0 && c.Rank() != last {
		return func() error { return nil }, func() bool { return true }
	}
	return relay(c, bytes, last-c.Rank(), last-c.Rank())
}

// token is a lap of one message around all the ranks.
func token(c *comm.Comm, bytes int) (func() error, func() bool) {
	return relay(c, bytes, (c.Rank()+c.Size()-1)%c.Size(), (c.Rank()+1)%c.Size())
}

func relay(c *comm.Comm, bytes, from, to int) (step func() error, check func() bool) {
	out, in := make([]byte, bytes), make([]byte, bytes)
	for i := range out {
		out[i] = byte(1 + c.Rank())
	}
	step = func() error {
		if c.Rank() == 0 {
			if err := comm.Send(c, out, to, 0); err != nil {
				return err
			}
		}
		if _, err := comm.Recv(c, in, from, 0); err != nil || c.Rank() == 0 {
			return err
		}
		return comm.Send(c, out, to, 0)
	}
	return step, func() bool { return in[bytes-1] == byte(1+from) }
}

func allreduce(c *comm.Comm, _ int) (step func() error, check func() bool) {
	mine, sum := []float64{1}, []float64{0}
	return func() error { return comm.Allreduce(c, mine, sum, comm.Sum) },
		func() bool { return sum[0] == float64(c.Size()) }
}

// allocations returns the process's allocations per lap of a token, once it is
// warm. They include those of the heartbeats.
func allocations(c *comm.Comm, bytes, iterations int) (float64, error) {
	step, _ := token(c, bytes)
	var before, after runtime.MemStats
	err := repeat(step, iterations/10)
	runtime.ReadMemStats(&before)
	err = errors.Join(err, repeat(step, iterations))
	runtime.ReadMemStats(&after)
	return float64(after.Mallocs-before.Mallocs) / float64(iterations), err
}

// idle has the last rank sleep while the others wait for it, and returns the seconds that took.
func idle(c *comm.Comm, d time.Duration) (float64, error) {
	if d == 0 {
		return 0, nil
	}
	start := time.Now()
	if c.Rank() == c.Size()-1 {
		time.Sleep(d)
	}
	err := c.Barrier()
	return time.Since(start).Seconds(), err
}
