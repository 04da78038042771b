package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/commopt/commopt/runtime/comm"
)

// runtime: never
func (wrong) ReadBeforeWait() {
	comm.Main(func(c *comm.Comm) error {
		in := []int{0}
		r := comm.Irecv(c, in, previous(c), 0)
		must(comm.Send(c, []int{1}, next(c), 0))
		fmt.Println(in[0]) // vet: busybuffer
		return errOf(r.Wait())
	})
}

// runtime: never
func (wrong) PrintedBeforeWait() {
	comm.Main(func(c *comm.Comm) error {
		in := make([]int, 4)
		r := comm.Irecv(c, in, previous(c), 0)
		must(comm.Send(c, []int{1}, next(c), 0))
		fmt.Println(in) // vet: busybuffer
		return errOf(r.Wait())
	})
}

// runtime: never
func (wrong) WrittenWhileSent() {
	comm.Main(func(c *comm.Comm) error {
		out := make([]float64, input(100))
		r := comm.Isend(c, out, next(c), 0)
		for i := range out {
			out[i] = 1 // vet: busybuffer
		}
		got(comm.Recv(c, make([]float64, len(out)), previous(c), 0))
		return errOf(r.Wait())
	})
}

// runtime: never
func (wrong) OneBufferForAllSends() {
	comm.Main(func(c *comm.Comm) error {
		var requests []*comm.Request
		out := []int{0}
		for r := range c.Size() {
			out[0] = r // vet: busybuffer
			requests = append(requests, comm.Isend(c, out, r, 0))
		}
		for r := range c.Size() {
			got(comm.Recv(c, []int{0}, r, 0))
		}
		return comm.WaitAll(requests...)
	})
}

// runtime: always
func (wrong) ReceivesOverlap() {
	comm.Main(func(c *comm.Comm) error {
		in := make([]int, 6)
		a := comm.Irecv(c, in[:4], previous(c), 0)
		b := comm.Irecv(c, in[2:], next(c), 1) // vet: busybuffer
		must(comm.Send(c, make([]int, 4), next(c), 0))
		must(comm.Send(c, make([]int, 4), previous(c), 1))
		return comm.WaitAll(a, b)
	})
}

// runtime: never
func (wrong) ClearedInHelper() {
	comm.Main(func(c *comm.Comm) error {
		out := make([]int, 8)
		reset := func(s []int) { clear(s) } // vet: busybuffer
		r := comm.Isend(c, out[4:], next(c), 0)
		reset(out)
		got(comm.Recv(c, make([]int, 4), previous(c), 0))
		return errOf(r.Wait())
	})
}

// runtime: never
func (wrong) StencilReadsHaloEarly() {
	comm.Main(func(c *comm.Comm) error {
		n := input(100)
		u, v := make([]float64, n+2), make([]float64, n+2)
		r := comm.Irecv(c, u[:1], previous(c), 0)
		must(comm.Send(c, u[n:n+1], next(c), 0))
		for i := 1; i <= n; i++ {
			v[i] = u[i-1] + u[i] // vet: busybuffer
		}
		return errOf(r.Wait())
	})
}

// runtime: never
func (wrong) IndexFromData() {
	comm.Main(func(c *comm.Comm) error {
		in := make([]int, 8)
		r := comm.Irecv(c, in[4:], previous(c), 0)
		must(comm.Send(c, make([]int, 4), next(c), 0))
		in[4+rand.IntN(4)]++
		return errOf(r.Wait())
	})
}

func (right) InteriorWhileHalosTravel() {
	comm.Main(func(c *comm.Comm) error {
		n := input(100)
		u, v := make([]float64, n+2), make([]float64, n+2)
		for range 10 {
			requests := []*comm.Request{
				comm.Irecv(c, u[:1], previous(c), 0), comm.Irecv(c, u[n+1:], next(c), 1),
				comm.Isend(c, u[n:n+1], next(c), 0), comm.Isend(c, u[1:2], previous(c), 1),
			}
			for i := 2; i < n; i++ {
				v[i] = u[i-1] + u[i+1]
			}
			must(comm.WaitAll(requests...))
			v[1], v[n] = u[0]+u[2], u[n-1]+u[n+1]
			u, v = v, u
		}
		return nil
	})
}

func (right) ReadWhileSent() {
	comm.Main(func(c *comm.Comm) error {
		out := []int{1, 2}
		r := comm.Isend(c, out, next(c), 0)
		fmt.Println(out[0], len(out), out)
		got(comm.Recv(c, make([]int, 2), previous(c), 0))
		return errOf(r.Wait())
	})
}

func (right) DoubleBuffering() {
	comm.Main(func(c *comm.Comm) error {
		var buffers [2][8]int
		var sends [2]*comm.Request
		for step := range input(6) {
			got(sends[step%2].Wait())
			buffers[step%2][0] = step
			sends[step%2] = comm.Isend(c, buffers[step%2][:], next(c), 0)
			got(comm.Recv(c, make([]int, 8), previous(c), 0))
		}
		return comm.WaitAll(sends[:]...)
	})
}

func (right) OneSlotForEachRank() {
	comm.Main(func(c *comm.Comm) error {
		in, out := make([]int, c.Size()), []int{c.Rank()}
		var requests []*comm.Request
		for r := range in {
			if r != c.Rank() {
				requests = append(requests, comm.Irecv(c, in[r:r+1], r, 0), comm.Isend(c, out, r, 0))
			}
		}
		in[c.Rank()] = out[0]
		return comm.WaitAll(requests...)
	})
}

func (right) FreshBufferEachLap() {
	comm.Main(func(c *comm.Comm) error {
		var requests []*comm.Request
		for step := range 3 {
			out := make([]int, 1)
			out[0] = step
			requests = append(requests, comm.Isend(c, out, next(c), 0))
			got(comm.Recv(c, []int{0}, previous(c), 0))
		}
		return comm.WaitAll(requests...)
	})
}

func (right) VariableReassigned() {
	comm.Main(func(c *comm.Comm) error {
		out := []int{1}
		r := comm.Isend(c, out, next(c), 0)
		out = slices.Clone(out)
		got(comm.Recv(c, out, previous(c), 0))
		return errOf(r.Wait())
	})
}

func (right) EachAsItArrives() {
	comm.Main(func(c *comm.Comm) error {
		in := [][]int{{0}, {0}}
		requests := []*comm.Request{comm.Irecv(c, in[0], previous(c), 0), comm.Irecv(c, in[1], next(c), 1)}
		must(comm.Send(c, []int{1}, previous(c), 1))
		must(comm.Send(c, []int{1}, next(c), 0))
		for range requests {
			i, _, err := comm.WaitAny(requests...)
			must(err)
			fmt.Println(in[i][0])
		}
		return nil
	})
}

func (right) HalvesOfOneArray() {
	comm.Main(func(c *comm.Comm) error {
		buf := make([]int, 8)
		return errOf(comm.Sendrecv(c, buf[:4], next(c), 0, buf[4:], previous(c), 0))
	})
}

func (right) ReceiveIntoWhatIsSent() {
	comm.Main(func(c *comm.Comm) error {
		buf := []int{c.Rank()}
		r := comm.Isend(c, buf, next(c), 0)
		got(comm.Recv(c, buf, previous(c), 0))
		return errOf(r.Wait())
	})
}

func (right) SendrecvInPlace() {
	comm.Main(func(c *comm.Comm) error {
		buf := []int{c.Rank()}
		return errOf(comm.Sendrecv(c, buf, next(c), 0, buf, previous(c), 0))
	})
}
