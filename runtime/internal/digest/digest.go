// Package digest owns the 64-bit hash with which ranks compare what they are
// doing. It is the same in every process, and is no defence against malice.
package digest

import "encoding/binary"

// A Digest stands for a sequence of values.
type Digest uint64

// With returns the digest of d's values followed by v.
func (d Digest) With(v uint64) Digest {
	return Digest(scramble((uint64(d)+1)*0x9e3779b97f4a7c15 ^ v))
}

// Ints returns the digest of d's values followed by vs.
func (d Digest) Ints(vs ...int) Digest {
	for _, v := range vs {
		d = d.With(uint64(v))
	}
	return d
}

// Bytes returns the digest of d's values followed by b.
func (d Digest) Bytes(b []byte) Digest {
	d = d.Ints(len(b))
	for ; len(b) >= 8; b = b[8:] {
		d = d.With(binary.LittleEndian.Uint64(b))
	}
	var last uint64
	for _, c := range b {
		last = last<<8 | uint64(c)
	}
	return d.With(last)
}

// Of returns the digest of a text.
func Of(text string) Digest { return Digest(0).Bytes([]byte(text)) }

func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Bits returns a number that tells all settings of some flags apart.
func Bits(flags ...bool) (bits uint64) {
	for k, set := range flags {
		if set {
			bits |= 1 << k
		}
	}
	return bits
}
