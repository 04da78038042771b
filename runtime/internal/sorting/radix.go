package sorting

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	widestDigit = 11 // bits; with more, the places that a pass writes to would not fit in the cache
	fewKeys     = 24 // are left to insertion
)

// Words sorts numbers that this rank has by itself.
func Words(words []uint64) {
	spare := borrow[uint64](len(words))
	defer spare.Release()
	radix(alone(words), alone(spare.Items), new([]int))
}

// radix sorts r stably, from the highest digit in which its keys differ. spare is at least as long.
// The counts of the passes under way are kept on a stack.
func radix[U word, T any](r, spare run[U, T], stack *[]int) {
	if len(r.keys) <= fewKeys {
		insert(r, r)
		return
	}
	least, greatest := extremes(r.keys, 0)
	if least == greatest {
		return
	}
	width := bits.Len64(uint64(greatest - least))
	shift := uint(max(width-min(bits.Len(uint(len(r.keys))), widestDigit), 0)) % 64
	below, digits := len(*stack), int((greatest-least)>>shift)+1
	*stack = slices.Grow(*stack, digits)[:below+digits]
	ends := (*stack)[below:]
	distribute(spare, r, ends, least, shift)

	// Keys of different digits are in order, so one insertion sorts any number of small buckets.
	done, start := 0, 0
	for _, end := range ends {
		if end-start > fewKeys {
			insert(r.cut(done, start), spare.cut(done, start))
			r.cut(start, end).copy(spare.cut(start, end))
			radix(r.cut(start, end), spare, stack)
			done = end
		}
		start = end
	}
	insert(r.cut(done, start), spare.cut(done, start))
	*stack = (*stack)[:below]
}

// distribute copies a run in the order of a digit, and notes where the keys with each end.
func distribute[U word, T any](to, from run[U, T], ends []int, least U, shift uint) {
	shift %= 64
	clear(ends)
	for _, key := range from.keys {
		ends[(key-least)>>shift]++
	}
	start := 0
	for digit, n := range ends {
		ends[digit], start = start, start+n
	}
	keys, values, source := to.keys, to.values[:len(to.keys)], from.values[:len(from.keys)]
	for k, key := range from.keys {
		at := &ends[(key-least)>>shift]
		place := *at
		keys[place], values[place], *at = key, source[k], place+1
	}
}

// insert is an insertion sort from one run into another, which may be the same.
func insert[U word, T any](to, from run[U, T]) {
	keys, values := to.keys[:len(from.keys)], to.values[:len(from.keys)]
	for k, key := range from.keys {
		value := from.values[k]
		for ; k > 0 && key < keys[k-1]; k-- {
			keys[k], values[k] = keys[k-1], values[k-1]
		}
		keys[k], values[k] = key, value
	}
}

// textOrder returns the indices of some texts, in the stable order of those.
func textOrder(texts []string) []int {
	n := len(texts)
	all, spare := run[uint64, int]{make([]uint64, n), make([]int, n)}, run[uint64, int]{make([]uint64, n), make([]int, n)}
	for k := range all.values {
		all.values[k] = k
	}
	// Each stretch has texts that agree in so many bytes.
	type stretch struct{ lo, hi, agreed int }
	var stack []int
	for todo := []stretch{{0, n, 0}}; len(todo) > 0; {
		s := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for k := s.lo; k < s.hi; k++ {
			all.keys[k] = prefixImage(texts[all.values[k]][s.agreed:])
		}
		radix(all.cut(s.lo, s.hi), spare, &stack)
		for lo, hi := s.lo, s.lo; lo < s.hi; lo = hi {
			for hi < s.hi && all.keys[hi] == all.keys[lo] {
				hi++
			}
			if hi-lo > 1 && byte(all.keys[lo]) > prefixBytes {
				todo = append(todo, stretch{lo, hi, s.agreed + prefixBytes})
			}
		}
	}
	return all.values
}

const prefixBytes = 7

// prefixImage orders texts by their first bytes. Its last byte is their length, as far as it tells whether there are more.
func prefixImage(text string) uint64 {
	var image [prefixBytes + 1]byte
	image[prefixBytes] = byte(copy(image[:], text))
	return binary.BigEndian.Uint64(image[:])
}
