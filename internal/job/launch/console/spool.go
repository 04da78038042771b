package console

import (
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"sync/atomic"
)

// A Spool lets each attempt at a job read the input from its start. Unless the
// input is a file, what has been read of it is kept in a nameless one.
type Spool struct {
	file  *os.File
	start int64

	source   io.Reader // nil if file is the input itself
	reading  sync.Mutex
	recorded atomic.Int64
	ended    error // of source
}

// NewSpool reads nothing yet.
func NewSpool(stdin io.Reader) (*Spool, error) {
	if file := Inheritable(stdin); file != nil {
		if start, err := file.Seek(0, io.SeekCurrent); err == nil {
			return &Spool{file: file, start: start}, nil
		}
	}
	file, err := os.CreateTemp("", "commopt-input-")
	if err != nil {
		return nil, fmt.Errorf("keeping standard input for a restart: %w", err)
	}
	_ = os.Remove(file.Name()) // where an open file cannot be removed, Close does it
	return &Spool{file: file, source: stdin}, nil
}

// Replay returns a reader of the whole input. If that cannot be kept, fail is
// called before the reader ends.
func (s *Spool) Replay(fail func(error)) io.Reader {
	if s.source == nil {
		return io.NewSectionReader(s.file, s.start, math.MaxInt64-s.start)
	}
	return &replay{spool: s, fail: fail}
}

// Close drops what was kept.
func (s *Spool) Close() {
	if s.source != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

type replay struct {
	spool  *Spool
	offset int64
	fail   func(error)
}

func (r *replay) Read(buffer []byte) (length int, err error) {
	s := r.spool
	// An earlier attempt's replay may be waiting for the source, with the lock.
	if r.offset == s.recorded.Load() {
		err = s.recordPast(r.offset, buffer)
	}
	if available := s.recorded.Load() - r.offset; available > 0 {
		length, err = s.file.ReadAt(buffer[:min(int64(len(buffer)), available)], r.offset)
		r.offset += int64(length)
	}
	if err != nil && err != io.EOF {
		r.fail(fmt.Errorf("keeping standard input for a restart: %w", err))
	}
	return length, err
}

func (s *Spool) recordPast(offset int64, scratch []byte) error {
	s.reading.Lock()
	defer s.reading.Unlock()
	if s.ended != nil || s.recorded.Load() > offset {
		return s.ended
	}
	length, err := s.source.Read(scratch)
	if err != nil {
		s.ended = io.EOF // as without restarts: nohup, for one, leaves an input that cannot be read
	}
	length, err = s.file.WriteAt(scratch[:length], offset)
	if s.recorded.Add(int64(length)); err != nil {
		s.ended = err
	}
	return s.ended
}
