package schedule

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
)

// A push that moves much of an array, such as a transpose, would hold all of that in its messages, beside
// the table. So its large parts travel in pieces, and each rank takes a piece for each that it sends.

// MostAtOnce is how many bytes of a push a rank may send in whole messages, if it sends to all others.
var MostAtOnce = 2 * buffer.Vast

// InPieces reports whether a part or a send of n elements travels in pieces. Both ends find the same.
func (t *Table) InPieces(n int) bool {
	s := t.shard
	return n*s.Type.Size > MostAtOnce/4 && n*s.Type.Size > MostAtOnce/max(s.Ranks()-1, 1) &&
		t.Route.Key != 0 && !t.Route.Relayed && s.Type.Row == nil
}

// ExchangePieces sends and receives all that travels in pieces, whose messages have a header of so many bytes. The table is open.
func (t *Table) ExchangePieces(header int, send func(to int, piece element.Selection), receive func(Part) *buffer.Buffer) {
	type outgoing struct {
		to     int
		pieces []element.Selection
	}
	var sends []outgoing
	var parts []Part
	elements := t.shard.Type
	for _, out := range t.Route.Sends {
		if t.InPieces(out.N) {
			sends = append(sends, outgoing{to: out.To, pieces: out.Pieces(max(MostAtOnce/32/elements.Size, 1))})
		}
	}
	for _, p := range t.Route.Parts {
		if t.InPieces(p.Hi - p.Lo) {
			parts = append(parts, p)
		}
	}
	for len(sends)+len(parts) > 0 {
		for k, out := range sends {
			send(out.to, out.pieces[0])
			sends[k].pieces = out.pieces[1:]
		}
		for k := range parts {
			b := receive(parts[k])
			piece := parts[k]
			piece.Hi = piece.Lo + (len(b.Bytes)-header)/elements.Size
			t.Fill(piece, b, header)
			parts[k].Lo = piece.Hi
		}
		sends = slices.DeleteFunc(sends, func(out outgoing) bool { return len(out.pieces) == 0 })
		parts = slices.DeleteFunc(parts, func(p Part) bool { return p.Lo == p.Hi })
	}
}
