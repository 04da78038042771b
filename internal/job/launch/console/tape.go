package console

import (
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"sync/atomic"
)

// A Tape lets each attempt at a job read the input from its start. Unless the
// input is a file, what has been read of it is kept in a nameless one.
type Tape struct {
	file  *os.File
	start int64

	source   io.Reader // nil if file is the input itself
	reading  sync.Mutex
	recorded atomic.Int64
	ended    error // of source
}

// NewTape reads nothing yet.
func NewTape(stdin io.Reader) (*Tape, error) {
	if file := Inheritable(stdin); file != nil {
		if start, err := file.Seek(0, io.SeekCurrent); err == nil {
			return &Tape{file: file, start: start}, nil
		}
	}
	file, err := os.CreateTemp("", "commopt-input-")
	if err != nil {
		return nil, fmt.Errorf("keeping standard input for a restart: %w", err)
	}
	_ = os.Remove(file.Name()) // where an open file cannot be removed, Close does it
	return &Tape{file: file, source: stdin}, nil
}

// Play returns a reader of the whole input. If that cannot be kept, fail is
// called before the reader ends.
func (t *Tape) Play(fail func(error)) io.Reader {
	if t.source == nil {
		return io.NewSectionReader(t.file, t.start, math.MaxInt64-t.start)
	}
	return &player{tape: t, fail: fail}
}

// Close drops what was kept.
func (t *Tape) Close() {
	if t.source != nil {
		_ = t.file.Close()
		_ = os.Remove(t.file.Name())
	}
}

type player struct {
	tape   *Tape
	offset int64
	fail   func(error)
}

func (p *player) Read(buffer []byte) (length int, err error) {
	t := p.tape
	// An earlier attempt's player may be waiting for the source, with the lock.
	if p.offset == t.recorded.Load() {
		err = t.recordPast(p.offset, buffer)
	}
	if available := t.recorded.Load() - p.offset; available > 0 {
		length, err = t.file.ReadAt(buffer[:min(int64(len(buffer)), available)], p.offset)
		p.offset += int64(length)
	}
	if err != nil && err != io.EOF {
		p.fail(fmt.Errorf("keeping standard input for a restart: %w", err))
	}
	return length, err
}

func (t *Tape) recordPast(offset int64, scratch []byte) error {
	t.reading.Lock()
	defer t.reading.Unlock()
	if t.ended != nil || t.recorded.Load() > offset {
		return t.ended
	}
	length, err := t.source.Read(scratch)
	if err != nil {
		t.ended = io.EOF // as without restarts: nohup, for one, leaves an input that cannot be read
	}
	length, err = t.file.WriteAt(scratch[:length], offset)
	if t.recorded.Add(int64(length)); err != nil {
		t.ended = err
	}
	return t.ended
}
