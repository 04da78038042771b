package checkpoint

import (
	"bufio"
	"cmp"
	"io"
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/comm"
	hashtable "github.com/commopt/commopt/runtime/internal/table"
)

// The section of a hash table is the length of each key, if they are text, and then each key with its value.
type hashTable struct {
	*hashtable.Store
	key, value *codec // that of a text key is nil
}

const keyLengthSize = 2

func tableTarget(store *hashtable.Store, key, value reflect.Type) (_ target, err error) {
	h, keyName := hashTable{Store: store}, "string"
	if key.Kind() != reflect.String {
		if h.key, err = newCodec(key); err != nil {
			return target{}, err
		}
		keyName = h.key.name
	}
	h.value, err = newCodec(value)
	return target{entry{Kind: tableKind, Type: "map[" + keyName + "]" + h.value.name}, h, store.Identity()}, err
}

// fixedSize returns the bytes that an entry takes besides a text.
func (h hashTable) fixedSize() int {
	if h.key == nil {
		return keyLengthSize + h.value.size
	}
	return h.key.size + h.value.size
}

// place returns where the key of entry k of n starts, after so many bytes of text.
func (h hashTable) place(k, n int, text int64) int64 {
	if h.key == nil {
		return int64(n)*keyLengthSize + int64(k)*int64(h.value.size) + text
	}
	return int64(k) * int64(h.fixedSize())
}

// textBefore returns the sums of the keys' lengths on the lower ranks, and on all.
func (t *team) textBefore(lengths []uint16) (before, total int64, err error) {
	own, all := int64(0), make([]int64, t.Size())
	for _, n := range lengths {
		own += int64(n)
	}
	err = comm.Allgather(t.Comm, []int64{own}, all)
	for rank, n := range all {
		if rank == t.Rank() {
			before = total
		}
		total += n
	}
	return before, total, err
}

func (h hashTable) save(t *team, s *section) error {
	n := h.Len()
	first, entries := h.Own()
	var lengths []uint16
	if h.key == nil {
		for key := range entries {
			lengths = append(lengths, uint16(len(key)))
		}
	}
	before, total, err := t.textBefore(lengths)
	if err != nil {
		return err
	}
	s.Shape, s.Bytes = []int{n}, h.place(n, n, total)
	s.write(memoryOf(lengths), int64(first)*keyLengthSize)
	at, window, value := h.place(first, n, before), []byte(nil), make([]byte, h.value.size)
	for key, v := range entries {
		h.value.encode(value, unsafe.Slice((*byte)(v), h.value.stride))
		if window = append(append(window, key...), value...); int64(len(window)) >= windowBytes {
			s.write(window, at)
			at, window = at+int64(len(window)), window[:0]
		}
	}
	s.write(window, at)
	return nil
}

func (h hashTable) check(t *team, s *section) (func() error, error) {
	// Keys without a size are all equal, so there is one entry at most.
	if len(s.Shape) != 1 || s.Shape[0] < 0 || int64(s.Shape[0]) > max(s.Bytes/int64(max(h.fixedSize(), 1)), 1) {
		return nil, s.badSize()
	}
	if err := t.scan(s); err != nil {
		return nil, err
	}
	n := s.Shape[0]
	lo, hi := n*t.Rank()/t.Size(), n*(t.Rank()+1)/t.Size()
	var lengths []uint16
	if h.key == nil {
		lengths = make([]uint16, hi-lo)
		s.read(memoryOf(lengths), int64(lo)*keyLengthSize)
	}
	before, total, err := t.textBefore(lengths)
	if err := cmp.Or(err, t.agree(s.err)); err != nil {
		return nil, err
	}
	if s.Bytes != h.place(n, n, total) {
		return nil, s.badSize()
	}
	after := before
	for _, length := range lengths {
		after += int64(length)
	}
	return func() error {
		h.load(&stretch{s, h.place(lo, n, before), h.place(hi, n, after)}, hi-lo, lengths)
		return t.verify(s)
	}, nil
}

// load replaces the entries. This rank has n of them in its stretch.
func (h hashTable) load(from *stretch, n int, lengths []uint16) {
	in := bufio.NewReaderSize(from, int(min(from.end-from.at, windowBytes)))
	var bytes []byte
	next := func(size int) []byte {
		bytes = resized(bytes, size)
		_, _ = io.ReadFull(in, bytes) // the section keeps the error
		return bytes
	}
	var text string
	key := unsafe.Pointer(&text)
	if h.key != nil {
		key = unsafe.Pointer(&make([]uint64, h.key.stride/8+1)[0])
	}
	h.Replace(func(add func(unsafe.Pointer) unsafe.Pointer) {
		for k := 0; k < n && from.err == nil; k++ {
			if h.key == nil {
				text = unsafe.String(unsafe.SliceData(next(int(lengths[k]))), lengths[k])
			} else {
				h.key.decode(next(h.key.size), unsafe.Slice((*byte)(key), h.key.stride))
			}
			if value := add(key); value == nil {
				from.err = damaged("item %q has a key with a NaN", from.Name)
			} else {
				h.value.decode(next(h.value.size), unsafe.Slice((*byte)(value), h.value.stride))
			}
		}
	})
}

// A stretch is a part of a section, which is read in order.
type stretch struct {
	*section
	at, end int64
}

func (s *stretch) Read(b []byte) (int, error) {
	if b = b[:min(int64(len(b)), s.end-s.at)]; len(b) == 0 {
		return 0, io.EOF
	}
	s.read(b, s.at)
	s.at += int64(len(b))
	return len(b), s.err
}
