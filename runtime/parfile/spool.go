package parfile

import (
	"fmt"
	"os"
)

// A spool keeps parsed rows in a temporary file, until their array can be made.
type spool struct {
	file   *os.File
	pieces []struct{ first, bytes int }
	err    error
}

func newSpool() *spool {
	s := new(spool)
	if s.file, s.err = os.CreateTemp("", "commopt-rows-"); s.err == nil {
		_ = os.Remove(s.file.Name()) // at once where that is allowed, so that a kill leaves nothing
	}
	return s
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

func (s *spool) keep(first int, elements []byte) {
	if s.pieces = append(s.pieces, struct{ first, bytes int }{first, len(elements)}); s.err == nil {
		_, s.err = s.file.Write(elements)
	}
}

// replay makes the calls that keep was given.
func (s *spool) replay(store func(first int, elements []byte)) {
	var elements []byte
	offset := int64(0)
	for _, piece := range s.pieces {
		if elements = resized(elements, piece.bytes); s.err == nil {
			_, s.err = s.file.ReadAt(elements, offset)
		}
		store(piece.first, elements)
		offset += int64(piece.bytes)
	}
}

func (s *spool) failure() error {
	if s.err == nil {
		return nil
	}
	// With %w, only the cause would be shown, as if it were the table's.
	return fmt.Errorf("the rows cannot be kept in a temporary file; set TMPDIR to a folder with room: %s", s.err.Error())
}
