// Standard gives buffers and decisions to the standard library.
package main

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"sort"
	"time"

	"github.com/commopt/commopt/runtime/comm"
)

// sending calls use with a buffer that is being sent.
func sending(c *comm.Comm, use func(out []int)) error {
	out := []int{2, 1, 1}
	r := comm.Isend(c, out, c.Rank(), 0)
	use(out)
	comm.Recv(c, make([]int, 3), c.Rank(), 0)
	_, err := r.Wait()
	return err
}

// receiving calls use with a buffer that is being received into.
func receiving(c *comm.Comm, use func(in []byte)) error {
	in := make([]byte, 1)
	r := comm.Irecv(c, in, c.Rank(), 0)
	use(in)
	comm.Send(c, []byte{1}, c.Rank(), 0)
	_, err := r.Wait()
	return err
}

func writes() {
	comm.Main(func(c *comm.Comm) error {
		return sending(c, func(out []int) { _ = slices.Compact(out) }) // vet: busybuffer: is written
	})
	comm.Main(func(c *comm.Comm) error {
		return sending(c, func(out []int) { _ = slices.Delete(out, 0, 1) }) // vet: busybuffer: is written
	})
	comm.Main(func(c *comm.Comm) error {
		return sending(c, func(out []int) { slices.SortStableFunc(out, cmp.Compare) }) // vet: busybuffer: is written
	})
	comm.Main(func(c *comm.Comm) error {
		return sending(c, func(out []int) { sort.Slice(out, func(i, j int) bool { return out[i] < out[j] }) }) // vet: busybuffer: is written
	})
}

func reads() {
	comm.Main(func(c *comm.Comm) error {
		return sending(c, func(out []int) { _ = slices.Compact(slices.Clone(out)) })
	})
	comm.Main(func(c *comm.Comm) error {
		return receiving(c, func(in []byte) { _ = bytes.Equal([]byte{1}, in) }) // vet: busybuffer: is read
	})
	comm.Main(func(c *comm.Comm) error {
		return receiving(c, func(in []byte) { _ = bytes.NewBuffer(in) })
	})
}

// sendIf is right only if ranks 0 and 1 get different answers.
func sendIf(c *comm.Comm, yes bool) {
	if yes && c.Rank() == 0 {
		comm.Send(c, []int{1}, 1, 0)
	} else if c.Rank() == 1 && !yes {
		comm.Recv(c, []int{0}, 0, 0)
	}
}

// All ranks have the same environment, but each has its own clock.
func clocks() {
	comm.Main(func(c *comm.Comm) error {
		sendIf(c, time.After(0) == time.After(1)) // the results themselves, since what is received is never known
		return nil
	})
	comm.Main(func(c *comm.Comm) error {
		select {
		case <-time.After(0):
			sendIf(c, true)
		default:
			sendIf(c, false)
		}
		return nil
	})
	comm.Main(func(c *comm.Comm) error {
		if os.Getenv("LATE") == "" && c.Rank() == 1 {
			comm.Recv(c, []int{0}, 0, 0) // vet: unmatched
		}
		return nil
	})
}

func main() {
	writes()
	reads()
	clocks()
}
