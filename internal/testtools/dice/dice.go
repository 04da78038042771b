// Package dice makes the random choices of the generators of programs.
package dice

import "math/rand/v2"

// Dice are one random stream.
type Dice struct{ *rand.Rand }

// New returns the stream that two numbers stand for.
func New(a, b uint64) Dice { return Dice{rand.New(rand.NewPCG(a, b))} }

// Between includes both ends.
func (d Dice) Between(lo, hi int) int { return lo + d.IntN(hi-lo+1) }

// Percent is true so many times in a hundred.
func (d Dice) Percent(p int) bool { return d.IntN(100) < p }

// Word returns one of some.
func (d Dice) Word(words ...string) string { return words[d.IntN(len(words))] }

// Number returns one of some.
func (d Dice) Number(numbers ...int) int { return numbers[d.IntN(len(numbers))] }

// An Option is one way to write something. A generator declares its own type for it, so as to list options without their fields' names.
type Option = struct {
	Weight int
	Write  func()
}

// When is the weight of an option that is not always open.
func When(open bool, weight int) int {
	if open {
		return weight
	}
	return 0
}

// OneOf writes one of some options, in proportion to their weights.
func OneOf[O ~Option](d Dice, options []O) {
	total := 0
	for _, o := range options {
		total += Option(o).Weight
	}
	roll := d.IntN(total)
	for _, o := range options {
		if roll -= Option(o).Weight; roll < 0 {
			Option(o).Write()
			return
		}
	}
}
