package message

import (
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/internal/protocol"
)

func TestFenceCarriesItsVerdict(t *testing.T) {
	at := protocol.Stamp{Seq: 1 << 40, Print: 7}
	for _, want := range []protocol.Verdict{{}, {Alive: true}, {Written: []uint64{3, 1 << 63}}} {
		b := NewFence(FenceUp, at, 1<<33, want)
		e, got := EnvelopeOf(b), Verdict(b)
		if e.Stamp != at || e.Kind != FenceUp || e.Serial != 1<<33 || got.Alive != want.Alive || !slices.Equal(got.Written, want.Written) {
			t.Errorf("%+v arrives as %+v in %+v", want, got, *e)
		}
		b.Release()
	}
}

// A body checks the stamp of updates that come to it, as of any other message.
func TestEnvelopeStartsWithItsStamp(t *testing.T) {
	at := protocol.Stamp{Seq: 5, Print: 9}
	b, _ := New[byte](Envelope{Stamp: at, Kind: Updates}, 0)
	defer b.Release()
	if got := *Header[protocol.Stamp](b); got != at || len(b.Bytes) != EnvelopeSize {
		t.Errorf("%d bytes start with %v, want %d with %v", len(b.Bytes), got, EnvelopeSize, at)
	}
}
