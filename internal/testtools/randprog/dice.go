package randprog

import "math/rand/v2"

// dice are the random stream of one part of a program.
type dice struct {
	id       uint64
	children uint64
	rng      *rand.Rand
}

func newDice(id uint64) *dice { return &dice{id: id, rng: rand.New(rand.NewPCG(mix(id, 0), id))} }

func (d *dice) child() *dice {
	d.children++
	return newDice(mix(d.id, d.children))
}

func mix(a, b uint64) uint64 {
	h := (a ^ (b+1)*0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>31) * 0x94d049bb133111eb
	return h ^ h>>29
}

// between includes both ends.
func (d *dice) between(lo, hi int) int { return lo + d.rng.IntN(hi-lo+1) }

func (d *dice) percent(p int) bool { return d.rng.IntN(100) < p }

func (d *dice) word(words ...string) string { return words[d.rng.IntN(len(words))] }

func (d *dice) number(numbers ...int) int { return numbers[d.rng.IntN(len(numbers))] }

// An option is one way to write something.
type option struct {
	weight int
	write  func()
}

// when is the weight of an option that is not always open.
func when(open bool, weight int) int {
	if open {
		return weight
	}
	return 0
}

func (d *dice) oneOf(options ...option) {
	total := 0
	for _, o := range options {
		total += o.weight
	}
	roll := d.rng.IntN(total)
	for _, o := range options {
		if roll -= o.weight; roll < 0 {
			o.write()
			return
		}
	}
}
