package comm_test

import (
	"bytes"
	"math/rand/v2"
	"sync"

	"github.com/commopt/commopt/runtime/comm"
)

const large = 200 << 10 // above the default eager limit

// sizes straddle a slot, a ring's chunk, the eager limit and a frame.
var sizes = []int{0, 1, 8, 9, 464, 465, 4096, 32 << 10, 32<<10 + 1, 64 << 10, 64<<10 + 1, 1 << 20, 2<<20 + 3}

type particle struct {
	id       int32
	position [3]float64
	alive    bool
}

type meters float64

var rules = []rule{
	{"every size arrives whole", between(func(c *comm.Comm) {
		for _, size := range sizes {
			must(comm.Send(c, pattern(size, size), receiver, 1))
		}
	}, func(c *comm.Comm) {
		for _, size := range sizes {
			in := make([]byte, size+5)
			equal(get(comm.Recv(c, in, sender, 1)), comm.Status{Source: sender, Tag: 1, Count: size})
			equal(bytes.Equal(in, append(pattern(size, size), 0, 0, 0, 0, 0)), true)
		}
	})},

	{"any type without pointers travels", between(func(c *comm.Comm) {
		must(comm.Send(c, []particle{{1, [3]float64{1, 2, 3}, true}, {id: 2}}, receiver, comm.MaxTag))
		must(comm.Send(c, make([]struct{}, 3), receiver, 0))
	}, func(c *comm.Comm) {
		in := make([]particle, 2)
		equal(get(comm.Recv(c, in, sender, comm.MaxTag)).Count, 2)
		equal(in, []particle{{1, [3]float64{1, 2, 3}, true}, {id: 2}})
		equal(get(comm.Recv(c, make([]struct{}, 9), sender, 0)).Count, 3)
	})},

	{"a short message does not overtake a long one", between(func(c *comm.Comm) {
		var requests []*comm.Request
		for i := range 12 {
			requests = append(requests, comm.Isend(c, make([]byte, i+i%2*large), receiver, i%3))
		}
		must(comm.WaitAll(requests...))
	}, func(c *comm.Comm) {
		for i := range 12 {
			st := get(comm.Recv(c, make([]byte, 2*large), comm.AnySource, comm.AnyTag))
			equal(st, comm.Status{Source: sender, Tag: i % 3, Count: i + i%2*large})
		}
	})},

	{"a receive picks its tag from behind others", between(func(c *comm.Comm) {
		must(comm.WaitAll(comm.Isend(c, make([]int, large), receiver, 1), comm.Isend(c, []int{2}, receiver, 2), comm.Isend(c, []int{3}, receiver, 3)))
	}, func(c *comm.Comm) {
		equal(receiveOne[int](c, sender, 3), 3)
		equal(receiveOne[int](c, comm.AnySource, 2), 2)
		equal(get(comm.Recv(c, make([]int, large), sender, comm.AnyTag)).Tag, 1)
	})},

	{"the earlier receive wins, wildcard or not", between(func(c *comm.Comm) {
		await(c, receiver)
		for i := range 5 {
			must(comm.Send(c, []int{i}, receiver, 7))
		}
	}, func(c *comm.Comm) {
		in := make([]int, 5)
		requests := []*comm.Request{
			comm.Irecv(c, in[0:1], comm.AnySource, 7),
			comm.Irecv(c, in[1:2], sender, 7),
			comm.Irecv(c, in[2:3], comm.AnySource, comm.AnyTag),
			comm.Irecv(c, in[3:4], sender, comm.AnyTag),
		}
		signal(c, sender)
		get(comm.Recv(c, in[4:], sender, 7))
		must(comm.WaitAll(requests...))
		equal(in, []int{0, 1, 2, 3, 4})
	})},

	{"truncation and wrong types harm nothing else", between(func(c *comm.Comm) {
		for _, size := range []int{10, large} {
			must(comm.Send(c, pattern(size, 1), receiver, 0))
			must(comm.Send(c, make([]float64, size), receiver, 0))
			must(comm.Send(c, []int{size}, receiver, 0))
		}
	}, func(c *comm.Comm) {
		for _, size := range []int{10, large} {
			in := make([]byte, 8)
			st, err := comm.Recv(c, in[:4], sender, 0)
			is(err, comm.ErrTruncated)
			equal(st, comm.Status{Source: sender, Count: 4})
			equal(in, append(pattern(4, 1), 0, 0, 0, 0))

			lengths := []meters{5}
			st, err = comm.Recv(c, lengths, sender, 0)
			is(err, comm.ErrType)
			equal(st, comm.Status{Source: sender})
			equal(lengths[0], 5)
			equal(receiveOne[int](c, sender, 0), size)
		}
	})},

	{"bad arguments are errors, and send nothing", func(c *comm.Comm) {
		data := []int{1}
		mentions(comm.Send(c, data, c.Size(), 0), "rank 5 is out of range")
		mentions(comm.Send(c, data, comm.AnySource, 0), "rank -1 is out of range")
		mentions(comm.Send(c, data, 0, comm.AnyTag), "tag -1 is out of range")
		mentions(comm.Ssend(c, data, 0, comm.MaxTag+1), "Ssend at ")
		mentions(comm.WaitAll(comm.Irecv(c, data, -2, 0)), "rank -2 is out of range")
		mentions(comm.WaitAll(comm.Irecv(c, data, comm.AnySource, -2)), "tag -2 is out of range")
		_, err := comm.Sendrecv(c, data, 0, 0, data, 9, 0)
		mentions(err, "rank 9 is out of range")
		is(comm.Send(c, []string{"a"}, 0, 0), comm.ErrType)
		is(comm.Send(c, []struct{ next [1]*int }{}, 0, 0), comm.ErrType)
		_, err = comm.Probe[any](c, 0, 0)
		is(err, comm.ErrType)
	}},

	{"a synchronous send waits for its receive", between(func(c *comm.Comm) {
		request := comm.Issend(c, []int{1}, receiver, 0)
		await(c, receiver)
		_, done, err := request.Test()
		must(err)
		equal(done, false)
		signal(c, receiver)
		get(request.Wait())
		must(comm.Ssend[int](c, nil, receiver, 0))
	}, func(c *comm.Comm) {
		get(comm.Probe[int](c, sender, 0))
		signal(c, sender)
		await(c, sender)
		equal(receiveOne[int](c, sender, 0), 1)
		equal(get(comm.Recv[int](c, nil, sender, 0)).Count, 0)
	})},

	{"a buffered send copies, and its room comes back", between(func(c *comm.Comm) {
		c.Attach(0)
		is(comm.Bsend(c, []byte{1}, receiver, 0), comm.ErrBufferFull)
		c.Attach(large + 10)
		for round := range 2 {
			data := pattern(large, round)
			must(comm.Bsend(c, data, receiver, 0))
			clear(data)
			must(comm.Bsend(c, make([]byte, 10), receiver, 0))
			is(comm.Bsend(c, make([]byte, 1), receiver, 0), comm.ErrBufferFull)
			signal(c, receiver)
			await(c, receiver)
		}
	}, func(c *comm.Comm) {
		in := make([]byte, large)
		for round := range 2 {
			await(c, sender)
			get(comm.Recv(c, in, sender, 0))
			equal(bytes.Equal(in, pattern(large, round)), true)
			equal(get(comm.Recv(c, in, sender, 0)).Count, 10)
			signal(c, sender)
		}
	})},

	{"a ready send meets its posted receive", between(func(c *comm.Comm) {
		await(c, receiver)
		must(comm.Rsend(c, []byte{1}, receiver, 0))
		must(comm.Rsend(c, make([]byte, large), receiver, 0))
	}, func(c *comm.Comm) {
		first, second := comm.Irecv(c, make([]byte, 1), sender, 0), comm.Irecv(c, make([]byte, large), sender, 0)
		signal(c, sender)
		equal(get(second.Wait()).Count, large)
		equal(get(first.Wait()).Count, 1)
		equal(get(first.Wait()).Count, 1)
	})},

	{"probes describe and do not take", between(func(c *comm.Comm) {
		await(c, receiver)
		must(comm.Send(c, make([]int32, large), receiver, 4))
		must(comm.Send(c, []int32{5, 6}, receiver, 5))
		must(comm.Send[int32](c, nil, receiver, 6))
	}, func(c *comm.Comm) {
		_, found, err := comm.Iprobe[int32](c, comm.AnySource, comm.AnyTag)
		must(err)
		equal(found, false)
		signal(c, sender)
		want := comm.Status{Source: sender, Tag: 4, Count: large}
		equal(get(comm.Probe[int32](c, comm.AnySource, comm.AnyTag)), want)
		_, err = comm.Probe[float32](c, sender, 4)
		is(err, comm.ErrType)
		in, st, err := comm.RecvNew[int32](c, sender, comm.AnyTag)
		must(err)
		equal(st, want)
		equal(len(in), large)
		for !found {
			st, found, err = comm.Iprobe[int32](c, sender, 5)
			must(err)
		}
		equal(st.Count, 2)
		for _, want := range [][]int32{{5, 6}, {}} {
			in, _, err = comm.RecvNew[int32](c, sender, comm.AnyTag)
			must(err)
			equal(in, want)
		}
	})},

	{"WaitAny gives each request once, as it completes", between(func(c *comm.Comm) {
		for _, tag := range []int{2, 0, 1} {
			must(comm.Send(c, []int{tag}, receiver, tag))
			await(c, receiver)
		}
	}, func(c *comm.Comm) {
		var requests []*comm.Request
		for tag := range 3 {
			requests = append(requests, comm.Irecv(c, make([]int, 1), sender, tag))
		}
		for _, want := range []int{2, 0, 1, -1} {
			index, st, err := comm.WaitAny(requests...)
			must(err)
			if equal(index, want); index >= 0 {
				equal(st.Tag, want)
				signal(c, sender)
			}
		}
	})},

	{"Sendrecv shifts around a ring, and to the rank itself", func(c *comm.Comm) {
		for _, distance := range []int{0, 1, 2} {
			for _, size := range []int{3, large} {
				to, from := (c.Rank()+distance)%c.Size(), (c.Rank()+c.Size()-distance)%c.Size()
				in := make([]byte, size)
				equal(get(comm.Sendrecv(c, pattern(size, c.Rank()), to, 0, in, from, 0)).Source, from)
				equal(bytes.Equal(in, pattern(size, from)), true)
			}
		}
	}},

	{"communicators keep their messages apart", func(c *comm.Comm) {
		private := get(c.Dup())
		reversed := get(c.Split(c.Rank()%2, -c.Rank()))
		equal(reversed.Size(), 3-c.Rank()%2)
		equal(reversed.Rank(), (4-c.Rank())/2)
		comms := []*comm.Comm{c, private, reversed, get(reversed.Dup())}
		var requests []*comm.Request
		for i, each := range comms {
			requests = append(requests, comm.Isend(each, []int{i}, (each.Rank()+1)%each.Size(), 0))
		}
		for i := len(comms) - 1; i >= 0; i-- {
			each, in := comms[i], make([]int, 1)
			equal(get(comm.Recv(each, in, comm.AnySource, comm.AnyTag)).Source, (each.Rank()+each.Size()-1)%each.Size())
			equal(in[0], i)
		}
		must(comm.WaitAll(requests...))
		equal(get(c.Split(c.Rank()-1, 0)) == nil, c.Rank() == 0)
	}},

	{"goroutines share a rank", func(c *comm.Comm) {
		right, left := (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size()
		var workers sync.WaitGroup
		for tag := range 4 {
			workers.Go(func() {
				for i := range 10 {
					must(comm.Send(c, make([]int, 1+i*i*i*20), right, tag))
				}
			})
			workers.Go(func() {
				for i := range 10 {
					request := comm.Irecv(c, make([]int, 1+i*i*i*20), left, tag)
					workers.Go(func() { equal(get(request.Wait()).Tag, tag) })
					equal(get(request.Wait()).Count, 1+i*i*i*20)
				}
			})
		}
		workers.Wait()
	}},

	{"a storm between all ranks keeps each pair's order", func(c *comm.Comm) {
		const each = 30
		sizeOf := func(from, to, i int) int {
			random := rand.New(rand.NewPCG(uint64(from*suiteRanks+to), uint64(i)))
			return 1 + random.IntN(1<<random.IntN(18))
		}
		var requests []*comm.Request
		for i := range each {
			for to := range c.Size() {
				requests = append(requests, comm.Isend(c, pattern(sizeOf(c.Rank(), to, i), i), to, i))
			}
		}
		next, in := make([]int, c.Size()), make([]byte, 1<<17)
		for range each * c.Size() {
			st := get(comm.Recv(c, in, comm.AnySource, comm.AnyTag))
			equal(st.Tag, next[st.Source])
			equal(bytes.Equal(in[:st.Count], pattern(sizeOf(st.Source, c.Rank(), st.Tag), st.Tag)), true)
			next[st.Source]++
		}
		must(comm.WaitAll(requests...))
	}},

	{"collectives pass a waiting wildcard by", func(c *comm.Comm) {
		in := make([]int, 1)
		wildcard := comm.Irecv(c, in, comm.AnySource, comm.AnyTag)
		checkCollectives(c, 3)
		checkCollectives(get(c.Split(c.Rank()/3, 0)), 2500)
		must(comm.Send(c, []int{7}, c.Rank(), 0))
		get(wildcard.Wait())
		equal(in[0], 7)
	}},
}
