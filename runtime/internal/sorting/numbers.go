package sorting

import (
	"math"
	"reflect"

	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
)

// Plain numbers are sorted as the unsigned integers with their bits, so all of this is compiled once.
type (
	word     interface{ uint32 | uint64 }
	unsigned interface{ uint8 | uint16 | word }
)

func signBit[U unsigned]() U { return ^(^U(0) >> 1) }

func sortNumbers(l engine.Link, s *engine.Share, kind reflect.Kind) {
	bases, signed := s.Bases(), kind <= reflect.Int64
	switch size := s.Type.Size; {
	case kind == reflect.Float32:
		sortFloats(l, bases, element.As[uint32](s.Data), math.Float32bits(float32(math.Inf(1))),
			func(bits uint32) uint64 { return floatImage(float64(math.Float32frombits(bits))) })
	case kind == reflect.Float64:
		sortFloats(l, bases, element.As[uint64](s.Data), math.Float64bits(math.Inf(1)),
			func(bits uint64) uint64 { return floatImage(math.Float64frombits(bits)) })
	case size == 1:
		countIfNarrow(l, bases, element.As[uint8](s.Data), signed)
	case size == 2:
		countIfNarrow(l, bases, element.As[uint16](s.Data), signed)
	case size == 4:
		sortIntegers(l, bases, element.As[uint32](s.Data), signed)
	default:
		sortIntegers(l, bases, element.As[uint64](s.Data), signed)
	}
}

func alone[U word](keys []U) run[U, struct{}] {
	return run[U, struct{}]{keys, make([]struct{}, len(keys))}
}

func sortIntegers[U word](l engine.Link, bases []int, data []U, signed bool) {
	if countIfNarrow(l, bases, data, signed) {
		return
	}
	flipSigns := func() {
		for k := 0; signed && k < len(data); k++ {
			data[k] ^= signBit[U]()
		}
	}
	flipSigns()
	byUnsigned(l, bases, alone(data))
	flipSigns()
}

// fromFloat turns the bits of a float into a number of the same order. toFloat is its inverse.
func fromFloat[U word](bits U) U { return bits ^ (-(bits / signBit[U]()) | signBit[U]()) }
func toFloat[U word](image U) U  { return image ^ (-(^image / signBit[U]()) | signBit[U]()) }

// sortFloats sorts the floats' images in their place, unless there is a NaN or a -0, which an image does not keep.
func sortFloats[U word](l engine.Link, bases []int, data []U, infinity U, imageOf func(U) uint64) {
	unusual := 0
	for _, bits := range data {
		if bits == signBit[U]() || bits&^signBit[U]() > infinity {
			unusual++
		}
	}
	if collective.AllSum(l, []int{unusual})[0] > 0 {
		byImage(l, bases, data, imageOf)
		return
	}
	for k, bits := range data {
		data[k] = fromFloat(bits)
	}
	byUnsigned(l, bases, alone(data))
	for k, image := range data {
		data[k] = toFloat(image)
	}
}

// countIfNarrow sorts integers by counting them, if they are short or the counts take at most half as much memory as a share does.
func countIfNarrow[U unsigned](l engine.Link, bases []int, data []U, signed bool) bool {
	var flip U
	if signed {
		flip = signBit[U]()
	}
	least, greatest := extremes(data, flip)
	all := collective.AllReduce(l, []uint64{uint64(least), uint64(greatest)}, func(own, theirs []uint64) []uint64 {
		return append(own[:0], min(own[0], theirs[0]), max(own[1], theirs[1]))
	})
	n, size, span := bases[l.Size()], element.SizeOf[U](), all[1]-all[0]
	switch first := U(all[0]) ^ flip; {
	case all[0] >= all[1]: // all are equal, or there are none
	case size > 2 && span > uint64(n/l.Size()*size/8):
		return false
	case uint64(n) <= math.MaxUint32:
		count[uint32](l, data, bases[l.Rank()], first, int(span)+1)
	default:
		count[int](l, data, bases[l.Rank()], first, int(span)+1)
	}
	return true
}

// extremes returns those of the numbers with some bits flipped.
func extremes[U unsigned](data []U, flip U) (least, greatest U) {
	least = ^U(0)
	for ; len(data) >= 4; data = data[4:] { // so that few comparisons wait for the one before
		a, b, c, d := data[0]^flip, data[1]^flip, data[2]^flip, data[3]^flip
		least, greatest = min(least, min(min(a, b), min(c, d))), max(greatest, max(max(a, b), max(c, d)))
	}
	for _, v := range data {
		least, greatest = min(least, v^flip), max(greatest, v^flip)
	}
	return least, greatest
}

// count sorts integers that are among so many from first on. data has the array's elements from base on.
func count[C int | uint32, U unsigned](l engine.Link, data []U, base int, first U, values int) {
	memory := borrow[C](values)
	defer memory.Release()
	counts := memory.Items
	tally(counts, data, first)
	end := -base
	for k, n := range collective.AllSum(l, counts) {
		start := max(end, 0)
		if end += int(n); end > start {
			fill(data[start:], min(end, len(data))-start, first+U(k))
		}
		if end >= len(data) {
			break
		}
	}
}

// tally counts in single bytes, of which four times as many fit in the cache, and carries from those.
func tally[C int | uint32, U unsigned](counts []C, data []U, first U) {
	memory := borrow[uint8](len(counts))
	defer memory.Release()
	low := memory.Items
	clear(low)
	clear(counts)
	for _, v := range data {
		n := low[v-first] + 1
		if low[v-first] = n; n == 0 {
			counts[v-first] += 1 << 8
		}
	}
	for k, n := range low {
		counts[k] += C(n)
	}
}

// fill sets the first n elements. It may set a few more, which spares short stretches a mispredicted branch.
func fill[U unsigned](data []U, n int, v U) {
	for ; n > 0 && len(data) >= 8; data, n = data[8:], n-8 {
		data[0], data[1], data[2], data[3], data[4], data[5], data[6], data[7] = v, v, v, v, v, v, v, v
	}
	for k := range n {
		data[k] = v
	}
}
