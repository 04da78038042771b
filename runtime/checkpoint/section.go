package checkpoint

import (
	"cmp"
	"hash/crc32"
	"io"
)

// A section is an item's bytes in the file. It sums what this rank reads or
// writes of them, in any order, and keeps the first error.
type section struct {
	entry
	from io.ReaderAt // in a Restore
	to   io.WriterAt // in a Save
	sum  uint32
	err  error
}

func (s *section) write(b []byte, at int64) {
	if s.err == nil {
		_, s.err = s.to.WriteAt(b, s.Offset+at)
		s.add(b, at)
	}
}

func (s *section) read(b []byte, at int64) {
	if s.err == nil {
		if _, s.err = s.from.ReadAt(b, s.Offset+at); s.err == io.EOF {
			s.err = damaged("it became shorter while it was read")
		}
		s.add(b, at)
	}
}

// add uses that a CRC is linear: that of a whole is the exclusive or of those
// of its pieces, each multiplied by x for every bit that follows the piece.
func (s *section) add(b []byte, at int64) {
	sum, power := crc32.ChecksumIEEE(b), uint32(1<<(31-8)) // x⁸
	for after := s.Bytes - at - int64(len(b)); after > 0; after /= 2 {
		if after%2 == 1 {
			sum = multiply(sum, power)
		}
		power = multiply(power, power)
	}
	s.sum ^= sum
}

// multiply works on polynomials modulo the CRC's, whose highest bit is the constant term.
func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ crc32.IEEE*(b&1)
	}
	return product
}

// checksum returns the CRC of a section that the ranks have covered between them, and starts afresh.
func (t *team) checksum(s *section) (uint32, error) {
	sum, err := allreduce(t, s.sum, func(a, b uint32) uint32 { return a ^ b })
	s.sum = 0
	return sum, cmp.Or(err, t.agree(s.err))
}

// verify compares that with the table's.
func (t *team) verify(s *section) error {
	sum, err := t.checksum(s)
	if err == nil && sum != s.CRC {
		return s.badChecksum()
	}
	return err
}

// scan verifies a section, with an even part of it for each rank.
func (t *team) scan(s *section) error {
	part := (s.Bytes + int64(t.Size()) - 1) / int64(t.Size())
	at, end := part*int64(t.Rank()), min(part*int64(t.Rank()+1), s.Bytes)
	buffer := make([]byte, min(part, windowBytes))
	for ; at < end; at += int64(len(buffer)) {
		t.meter.Show("checking", at, end)
		s.read(buffer[:min(int64(len(buffer)), end-at)], at)
	}
	return t.verify(s)
}

func (s *section) badChecksum() error { return damaged("item %q fails its checksum", s.Name) }

func (s *section) badSize() error {
	return damaged("item %q cannot be %v in %d bytes", s.Name, s.entry, s.Bytes)
}

// holds reports whether n things of a size take exactly the given bytes.
func holds(bytes int64, n, size int) bool {
	if size == 0 {
		return bytes == 0 && n >= 0
	}
	return bytes >= 0 && bytes%int64(size) == 0 && bytes/int64(size) == int64(n)
}
