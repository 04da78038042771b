package parfile

import (
	"bytes"
	"slices"

	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// seams joins the rows that chunks have cut, at a line break inside quotes.
type seams struct {
	*team
	dialect text.Dialect
	carried []byte // on rank 0, the row that the round before left open
	joined  []byte
}

// wholeRows returns a chunk without the row that is open at its end, unless it is the last, and with the one that
// was open at its start. It also returns every rank's frame.
//
// A rank cannot tell from its chunk whether that starts inside quotes, so it assumes not. Each passes its open row to the next, and one
// that gets a new start looks again. After k turns, k ranks are sure; as a rule, all are after one or two.
func (s *seams) wholeRows(chunk []byte, last bool) (whole []byte, frames []text.Frame) {
	start := s.carried
	s.carried = nil
	var frame text.Frame
	for changed, first := true, true; ; first = false {
		if whole = chunk; len(start) > 0 {
			s.joined = append(append(s.joined[:0], start...), chunk...)
			whole = s.joined
		}
		if changed {
			frame = s.dialect.Frame(whole, last)
		}
		frames = gather(s.team, frame)
		if first && !slices.ContainsFunc(frames, func(f text.Frame) bool { return f.Open > 0 }) {
			return whole, frames
		}
		open := parcel[byte]{whole[len(whole)-frame.Open:], make([]int, s.size)}
		open.counts[(s.rank+1)%s.size] = frame.Open
		got := exchange(s.team, open, nil).values
		if s.rank == 0 {
			s.carried, got = got, start
		}
		if changed, start = !bytes.Equal(got, start), got; !s.anyone(changed) {
			return whole[:len(whole)-frame.Open], frames
		}
	}
}
