package table

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// A record is an entry, as it lies among the pending ones, in a message and in a bucket: a word called
// its head, its value, and its key's bytes, each in whole words. Further records may follow in the slice.
type record = []uint64

// The low bits of a head are the key's length, and the others its hash.
const lengthBits = 16

// headOf returns the head for a key. Entries are in the order of their heads and then
// of their keys' bytes, which programs see, so the hash must never change.
func headOf(key []byte) uint64 {
	n := len(key)
	h := uint64(n) * golden
	for ; len(key) >= 8; key = key[8:] {
		h = splitMix(h ^ binary.LittleEndian.Uint64(key))
	}
	// The last word is padded with zeros. Loads that overlap spare it a loop.
	if m := uint(len(key)); m >= 4 {
		h = splitMix(h ^ (uint64(binary.LittleEndian.Uint32(key)) | uint64(binary.LittleEndian.Uint32(key[m-4:]))<<(8*(m-4)%64)))
	} else if m > 0 {
		h = splitMix(h ^ (uint64(key[0]) | uint64(key[m/2])<<(m/2*8%64) | uint64(key[m-1])<<(8*(m-1)%64)))
	}
	return h&^MaxKey | uint64(n)
}

const golden = 0x9e3779b97f4a7c15

// splitMix is a step of SplitMix64 (Steele, Lea and Flood, 2014).
func splitMix(x uint64) uint64 {
	x += golden
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// rangeOf returns which of n equal ranges a head is in.
func rangeOf(head uint64, n int) int {
	k, _ := bits.Mul64(head, uint64(n))
	return int(k)
}

func wordsFor(bytes int) int { return int(uint(bytes+7) / 8) }

// A format is that of a table's records.
type format struct{ valueWords int }

// size returns the words of a record with some head.
func (f format) size(head uint64) int { return 1 + f.valueWords + wordsFor(int(head&MaxKey)) }

// value points into the record even if the value has no size.
func (f format) value(r record) unsafe.Pointer { return unsafe.Pointer(&r[min(f.valueWords, 1)]) }

func (f format) key(r record) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(r[1+f.valueWords:]))), r[0]&MaxKey)
}

func (f format) compare(a, b record) int {
	return cmp.Or(cmp.Compare(a[0], b[0]), bytes.Compare(f.key(a), f.key(b)))
}

// search returns where a key's record is in some sorted ones, or would be.
func (f format) search(records []uint64, head uint64, key []byte) (at int, found bool) {
	for ; at < len(records) && records[at] <= head; at += f.size(records[at]) {
		if records[at] == head {
			if order := bytes.Compare(f.key(records[at:]), key); order >= 0 {
				return at, order == 0
			}
		}
	}
	return at, false
}
