package protocol

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/commopt/commopt/runtime/internal/digest"
)

// run carries out one command of a simulated body. Every rank is given the same
// commands, and takes its part in them. 1<0 says that rank 1 reads from rank 0,
// and 1>0 that it sends to rank 0.
//
//	create a            make an array
//	write a             overwrite it, when nobody can be reading it
//	gather a 7 1<0 ...  start to read it, on the arc with tag 7
//	work                leave a fence for the gathers in flight to the handler
//	wait                finish the gathers
//	miss a,b@7 1<0 ...  read arrays in one round, b on arc 7; a sync must follow
//	update a 1>0 ...    send updates, pass a fence and apply those received
//	sync                pass a fence
//	stream 5 1>0 ...    send five messages one way, each a window long
//	call NAME           make a collective call that sends nothing
//	skip 250            move the counters on, as a long run would
//	end                 finish the gathers, and pass a last fence
func (r *rank) run(words []string) {
	switch args := words[1:]; words[0] {
	case "create":
		r.step("create " + args[0])
		a := &array{name: args[0], born: r.machine.Now().Seq}
		r.arrays[a.name] = a
		r.machine.Create(&r.out, idsOf(a.name)[0], &a.Array, a)
		r.act(true)
	case "write":
		r.write(r.arrays[args[0]])
	case "gather":
		r.step("gather " + args[0])
		t := &transfer{array: r.arrays[args[0]], tag: number(args[1])}
		r.transfers.Begin(t.tag, t, r.finish)
		r.request(t, args[2:])
	case "work":
		r.fenceRequests()
	case "wait":
		r.finishAll(nil)
	case "miss":
		r.miss(strings.Split(args[0], ","), args[1:])
	case "update":
		r.update(args[0], args[1:])
	case "sync":
		r.awaitFence(r.enter(Verdict{}, nil))
	case "stream":
		r.stream(number(args[0]), args[1:])
	case "call":
		r.step(args[0])
	case "skip":
		n, _ := strconv.ParseUint(args[0], 10, 64)
		r.skip(n)
	case "end":
		r.step("end")
		r.finishAll(nil)
		r.awaitFence(r.enter(Verdict{}, nil))
	default:
		panic("unknown command " + words[0])
	}
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		panic(err)
	}
	return n
}

// peers returns the ranks that this one is paired with, when it is on the left and on the right.
func (r *rank) peers(pairs []string) (right, left []int) {
	for _, pair := range pairs {
		if a, b := number(pair[:1]), number(pair[2:]); a == r.machine.rank {
			right = append(right, b)
		} else if b == r.machine.rank {
			left = append(left, a)
		}
	}
	return right, left
}

func (r *rank) step(what string) {
	r.steps = append(r.steps, what)
	r.machine.Step(&r.out, digest.Of(what))
	r.act(true)
}

// skip leaves the versions alone, so that they still count the writes.
func (r *rank) skip(n uint64) {
	m := r.machine
	m.now.Seq, m.entered, m.complete, r.complete = m.now.Seq+n, m.entered+n, m.complete+n, r.complete+n
}

func (r *rank) receive(from, tag int, at Stamp) message {
	key := slot(from, tag)
	r.await(fmt.Sprintf("tag %d from rank %d", tag, from), func() bool { return len(r.mailbox[key]) > 0 })
	m := r.mailbox[key][0]
	if r.mailbox[key] = r.mailbox[key][1:]; len(r.mailbox[key]) == 0 {
		delete(r.mailbox, key)
	}
	if m.at != at {
		r.failf("%v is of another step", m)
	}
	return m
}

// enter leaves the entry to the handler if some replies, named by their slots, are missing.
func (r *rank) enter(v Verdict, replies []string) uint64 {
	ticket := r.machine.Enter(&r.out, v, 0, len(replies))
	r.act(true)
	here := 0
	for _, key := range replies {
		if len(r.mailbox[key]) > 0 {
			here++
		} else {
			r.notices[key] = append(r.notices[key], ticket.Notice)
		}
	}
	if here > 0 {
		r.machine.Replied(&r.out, ticket.Notice, here)
		r.act(true)
	}
	r.awaitFence(ticket.Behind)
	return ticket.Fence
}

func (r *rank) awaitFence(n uint64) {
	if n > 0 {
		r.await(fmt.Sprintf("fence %d", n), func() bool { return r.complete >= n })
	}
}

func (r *rank) write(a *array) {
	r.finishAll(a)
	if _, entered := a.Readers.Fence(); !entered {
		r.enter(Verdict{}, nil)
	}
	fence, _ := a.Readers.Fence()
	r.awaitFence(fence)
	a.writes++
	r.written = append(r.written, *a)
	r.logf("writes %s version %d", a.name, a.writes)
	r.machine.Publish(&r.out, &a.Array)
	r.act(true)
}

type transfer struct {
	array  *array
	tag    int
	at     Stamp
	owners []int
	leased bool
}

func (r *rank) request(t *transfer, pairs []string) {
	t.at = r.machine.Now()
	t.owners, _ = r.peers(pairs)
	for _, owner := range t.owners {
		r.send(owner, true, message{kind: "request", tag: t.tag, at: t.at, array: t.array.name, version: t.array.Version()})
	}
}

func (r *rank) finish(t *transfer) {
	for _, owner := range t.owners {
		m := r.receive(owner, t.tag, t.at)
		if m.array != t.array.name || m.version != t.array.writes {
			r.failf("asked for %s version %d, and got %v", t.array.name, t.array.writes, m)
		}
		r.logf("reads %s version %d from rank %d", m.array, m.version, owner)
	}
	if r.transfers.End(t) && !t.leased {
		r.machine.Grant(&t.array.Readers)
	}
}

// finishAll finishes the transfers of an array, or all of them.
func (r *rank) finishAll(a *array) {
	for _, t := range slices.Clone(r.transfers.All()) {
		if a == nil || t.array == a {
			r.finish(t)
		}
	}
}

func (r *rank) fenceRequests() {
	var replies []string
	for _, t := range r.transfers.All() {
		if !t.leased {
			t.leased = true
			r.machine.Grant(&t.array.Readers)
			for _, owner := range t.owners {
				replies = append(replies, slot(owner, t.tag))
			}
		}
	}
	r.enter(Verdict{}, replies)
}

// The tags that are no arc's.
const (
	updatesTag = 98 + iota
	streamTag
	firstSpareTag
)

// A chooser returns the spare tag of an array at a place in its round.
type chooser func(a *array, place int) int

func byPlace(_ *array, place int) int { return firstSpareTag + place }

func (r *rank) miss(reads, pairs []string) {
	r.step("miss")
	var round Round[int, *array]
	for _, read := range reads {
		name, arc, _ := strings.Cut(read, "@")
		round.Add(r.arrays[name], number("0"+arc), func(place int) int { return r.chooser(r.arrays[name], place) })
	}
	var all []*transfer
	for _, read := range round.Take() {
		t := &transfer{array: read.Array, tag: read.Tag}
		r.request(t, pairs)
		all = append(all, t)
	}
	for _, t := range all {
		r.finish(t)
	}
}

func (r *rank) update(name string, pairs []string) {
	r.step("update " + name)
	r.phase++
	owners, updaters := r.peers(pairs)
	var mine Verdict
	for _, owner := range owners {
		mine.Written = idsOf(name)
		r.send(owner, true, message{kind: "updates", tag: updatesTag, at: r.machine.Now(), array: name, version: r.phase, fence: r.machine.NextFence()})
	}
	for _, owner := range owners {
		r.receive(owner, updatesTag, r.machine.Now())
	}
	r.awaitFence(r.enter(mine, nil))
	var got []int
	r.machine.Collect(func(m message) {
		if got = append(got, m.from); m.version != r.phase {
			r.failf("%v, of phase %d, landed in phase %d", m, m.version, r.phase)
		}
		r.logf("applies the updates of rank %d", m.from)
	})
	if slices.Sort(got); !slices.Equal(got, updaters) {
		r.failf("has the updates of ranks %v, want %v", got, updaters)
	}
	written := r.machine.Verdict().Written
	if namesOf(written) != name {
		r.failf("the verdict names %q, want %q", namesOf(written), name)
	} else if a, ok := r.machine.Find(written[0]); ok {
		r.write(a)
	}
}

func (r *rank) stream(n int, pairs []string) {
	r.step("stream")
	receivers, senders := r.peers(pairs)
	size := int(r.machine.window) - messageOverhead
	for range n {
		for _, from := range senders {
			r.receive(from, streamTag, r.machine.Now())
			r.machine.Consume(&r.out, from, size)
			r.act(true)
		}
		for _, to := range receivers {
			r.send(to, true, message{kind: "data", tag: streamTag, at: r.machine.Now()})
			wait := r.machine.Spend(to, size)
			r.await(fmt.Sprintf("credit from rank %d", to), func() bool { return !wait || r.resumed })
			r.resumed = false
		}
	}
}
