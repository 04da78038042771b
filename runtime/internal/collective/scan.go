package collective

import (
	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/number"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// Scan replaces each element by the sum of those before it, and returns the sum of all.
func Scan[T number.Integer](a *engine.Store[T]) (total T) {
	s := Regular(&a.Share)
	if s != &a.Share {
		defer Copy(&a.Share, s)
	}
	data := element.As[T](s.Data)
	s.Overwrite("Scan", s, func(l engine.Link) {
		// In each lap of the deal a rank holds one block.
		block, laps := max(len(data), 1), 1
		if cycle := s.Axes[2].Cycle; cycle > 0 {
			block, laps = cycle, ((s.Len()+cycle-1)/cycle+l.Size()-1)/l.Size()
		}
		own := make([]T, laps)
		for k, v := range data {
			own[k/block] += v
		}
		upTo, totals := scanRanks(l, own)
		for lap := range laps {
			sum := total + upTo[lap] - own[lap]
			for k := lap * block; k < min((lap+1)*block, len(data)); k++ {
				data[k], sum = sum, sum+data[k]
			}
			total += totals[lap]
		}
	})
	return total
}

// scanRanks returns the element-wise sums of own over the ranks up to this one, and over all.
func scanRanks[T number.Integer](l engine.Link, own []T) (upTo, totals []T) {
	upTo, totals = append(upTo, own...), make([]T, len(own))
	for distance := 1; distance < l.Size(); distance *= 2 {
		if l.Rank()+distance < l.Size() {
			sendValues(l, l.Rank()+distance, upTo)
		}
		if l.Rank() >= distance {
			receiveValues(l, l.Rank()-distance, totals)
			for k, v := range totals {
				upTo[k] += v
			}
		}
	}
	var b *buffer.Buffer
	if l.Rank() == l.Size()-1 {
		var values []T
		b, values = message.New[T](l.Stamp(), len(upTo))
		copy(values, upTo)
	}
	b = l.Spread(l.Size()-1, b)
	copy(totals, message.Payload[T, protocol.Stamp](b))
	b.Release()
	return upTo, totals
}
