package randprog

import "github.com/commopt/commopt/internal/testtools/dice"

// A stream is the random choices of one part of a program.
type stream struct {
	dice.Dice
	id, children uint64
}

func newStream(id uint64) *stream { return &stream{Dice: dice.New(mix(id, 0), id), id: id} }

func (s *stream) child() *stream {
	s.children++
	return newStream(mix(s.id, s.children))
}

func mix(a, b uint64) uint64 {
	h := (a ^ (b+1)*0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>31) * 0x94d049bb133111eb
	return h ^ h>>29
}

type option dice.Option

func (g *generator) oneOf(options ...option) { dice.OneOf(g.Dice, options) }
