package element

import "unsafe"

// A Pair is two values with their offsets. Apart, each offset could be followed by padding.
type Pair[T any] struct {
	Offsets [2]uint32
	Values  [2]T
}

// PairSize is the size of a [Pair] of values of a size. Those of no size must not point past it.
func PairSize(size int) int { return 8 + (max(2*size, 1)+3)&^3 }

// A Scatter is N values in order, each with an offset in a shard.
type Scatter struct {
	N     int
	Size  int // of a value
	Bytes []byte
}

// At returns the k-th offset and value.
func (s *Scatter) At(k int) (offset *uint32, value unsafe.Pointer) {
	p := s.Bytes[k>>1*PairSize(s.Size):]
	return (*uint32)(unsafe.Pointer(&p[k&1*4])), unsafe.Pointer(&p[8+k&1*s.Size])
}

// Add appends an offset, for which there must be room, and returns where its value goes.
func (s *Scatter) Add(offset int) unsafe.Pointer {
	at, value := s.At(s.N)
	*at = uint32(offset)
	s.N++
	return value
}

// PairsOf views a scatter of values of type T.
func PairsOf[T any](s Scatter) []Pair[T] { return ValuesIn[Pair[T]](s.Bytes, (s.N+1)/2) }

// TotalLen returns the number of values in some scatters.
func TotalLen(scatters []Scatter) (n int) {
	for _, s := range scatters {
		n += s.N
	}
	return n
}
