package match

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// model is matching as the rules state it: two lists, searched from the front.
type model struct{ messages, receives []entry }

type entry struct {
	envelope Envelope
	id       int
}

const none = -1

func fits(pattern, message Envelope) bool {
	return pattern.Context == message.Context &&
		(pattern.Source == Any || pattern.Source == message.Source) &&
		(pattern.Tag == Any || pattern.Tag == message.Tag)
}

func takeFirst(list *[]entry, wanted func(Envelope) bool) int {
	for i, e := range *list {
		if wanted(e.envelope) {
			*list = slices.Delete(*list, i, i+1)
			return e.id
		}
	}
	return none
}

func TestAgainstModel(t *testing.T) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		variety, arrivals := 1+random.IntN(12), random.Float64()
		draw := func(wild bool) Envelope {
			e := Envelope{uint64(random.IntN(2)) << 63, random.Int32N(int32(variety)), random.Int32N(int32(variety))}
			if wild {
				e = e.widen(random.IntN(shapes) & random.IntN(2*shapes))
			}
			return e
		}
		var m Matcher[int, int]
		var naive model
		for id := range 500 {
			if id%100 == 0 {
				arrivals = 1 - arrivals // let each side run ahead in turn
			}
			var got, want int
			if random.Float64() < arrivals {
				got, want = arrive(&m, &naive, draw(false), id)
			} else {
				got, want = receive(t, &m, &naive, draw(true), id)
			}
			if got != want || m.Depth() != len(naive.messages) {
				t.Fatalf("seed %d, step %d: matched %d at depth %d, want %d at depth %d", seed, id, got, m.Depth(), want, len(naive.messages))
			}
			if pattern, message := draw(true), draw(false); pattern.Fits(message) != fits(pattern, message) {
				t.Fatalf("Fits is wrong for %v and %v", pattern, message)
			}
		}
		left := slices.Sorted(m.Messages())
		if !slices.EqualFunc(left, naive.messages, func(id int, e entry) bool { return id == e.id }) {
			t.Fatalf("seed %d: left with %v, want %v", seed, left, naive.messages)
		}
	}
}

func arrive(m *Matcher[int, int], naive *model, e Envelope, id int) (got, want int) {
	if want = takeFirst(&naive.receives, func(pattern Envelope) bool { return fits(pattern, e) }); want == none {
		naive.messages = append(naive.messages, entry{e, id})
	}
	if r := m.TakeReceive(e); r != nil {
		return r.Value, want
	}
	m.AddMessage(e, &Message[int]{Value: id})
	return none, want
}

func receive(t *testing.T, m *Matcher[int, int], naive *model, pattern Envelope, id int) (got, want int) {
	want = takeFirst(&naive.messages, func(e Envelope) bool { return fits(pattern, e) })
	if m.WouldBeFirst(pattern) != (want == none && len(naive.receives) == 0) {
		t.Errorf("step %d: WouldBeFirst is wrong", id)
	}
	if want == none {
		naive.receives = append(naive.receives, entry{pattern, id})
	}
	peeked, message := m.PeekMessage(pattern), m.TakeMessage(pattern)
	if peeked != message {
		t.Errorf("step %d: peeked at one message and took another", id)
	}
	if message != nil {
		return message.Value, want
	}
	m.AddReceive(pattern, &Receive[int]{Value: id})
	return none, want
}

// A step's only loop is along one bucket, so short buckets mean constant time.
func TestBucketsStayShort(t *testing.T) {
	for name, envelope := range map[string]func(i int32) Envelope{
		"tags":         func(i int32) Envelope { return Envelope{Tag: i} },
		"strided tags": func(i int32) Envelope { return Envelope{Tag: i << 14} },
		"sources":      func(i int32) Envelope { return Envelope{Source: i} },
		"contexts":     func(i int32) Envelope { return Envelope{Context: uint64(i) << 40} },
		"a grid":       func(i int32) Envelope { return Envelope{uint64(i % 10), i / 10 % 100, i / 1000} },
	} {
		var m Matcher[int, int]
		for i := range int32(100_000) {
			m.AddMessage(envelope(i), new(Message[int]))
		}
		longest := 0
		for _, q := range m.messages.buckets {
			length := 0
			for ; q != nil; q = q.chain {
				length++
			}
			longest = max(longest, length)
		}
		if longest > 12 {
			t.Errorf("%s: a bucket holds %d queues", name, longest)
		}
	}
}
