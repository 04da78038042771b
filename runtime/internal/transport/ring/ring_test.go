package ring

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func newPair() (*Writer, *Reader) {
	memory := make([]byte, Size(MinCapacity))
	return NewWriter(memory, MinCapacity), NewReader(memory, MinCapacity)
}

func TestStreamSurvivesWrapping(t *testing.T) {
	for seed := range uint64(20) {
		w, r := newPair()
		// Start the counters just short of their own wrap.
		w.at = cursor{slot: 1<<32 - 104, bulk: 1<<32 - 4096}
		w.consumed, r.at = w.at, w.at
		w.signals.consumed.Store(w.at.pack())

		random := rand.New(rand.NewPCG(seed, 0))
		stream := make([]byte, 1<<19)
		for i := range stream {
			stream[i] = byte(random.Uint32())
		}
		var got []byte
		for rest := stream; len(got) < len(stream); {
			wrote := 0
			for range 1 + random.IntN(20) {
				piece := rest[:min(len(rest), 1+random.IntN(1<<random.IntN(int(2+seed))))]
				head := random.IntN(min(len(piece), InlineSize) + 1)
				n := w.Write(piece[:head], piece[head:])
				rest, wrote = rest[n:], wrote+n
			}
			if wrote == 0 && !r.Ready() {
				t.Fatalf("seed %d: the ring is both full and empty", seed)
			}
			for reads := random.IntN(20); reads > 0 && r.Ready(); reads-- {
				inline, bulk, err := r.Peek()
				if err != nil {
					t.Fatal(err)
				}
				got = append(append(got, inline...), bulk...)
				r.Advance()
			}
		}
		if !bytes.Equal(got, stream) {
			t.Fatalf("seed %d: the stream changed", seed)
		}
	}
}

func TestEachEndIsWokenOnceAndOnlyIfItAsks(t *testing.T) {
	w, r := newPair()
	if w.Write([]byte{1}, nil); w.MustWake() {
		t.Error("the reader is awake")
	}
	if r.Sleep(); !w.MustWake() || w.MustWake() {
		t.Error("the reader must be woken once")
	}
	for w.Write([]byte{1}, nil) > 0 {
	}
	w.Sleep()
	wakes := 0
	for r.Ready() {
		if _, _, err := r.Peek(); err == nil && r.Advance() {
			wakes++
		}
	}
	if wakes != 1 || w.Write([]byte{1}, nil) != 1 {
		t.Errorf("the writer was woken %d times", wakes)
	}
}

func TestCorruptSlot(t *testing.T) {
	for _, lengths := range []uint64{InlineSize + 1, (MinCapacity + 1) << 8} {
		w, r := newPair()
		w.slot().word.Store(1<<32 | lengths)
		if _, _, err := r.Peek(); err != ErrCorrupt {
			t.Errorf("lengths %#x: got %v", lengths, err)
		}
	}
}
