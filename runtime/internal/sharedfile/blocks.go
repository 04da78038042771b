package sharedfile

// blockBytes is the largest page that Linux has on any processor, and a multiple
// of the others. Tests shrink it.
var blockBytes int64 = 256 << 10

// heldBlocks is how many blocks' worth of fragments a rank keeps before it asks for an exchange.
const heldBlocks = 8

// A fragment is a part of one block.
type fragment struct {
	at   int64
	data []byte
}

// WriteAt writes the whole blocks in b, and keeps a copy of the rest. Between
// them the ranks have to write every byte of the file once.
func (f *File) WriteAt(b []byte, at int64) (int, error) {
	for rest := b; len(rest) > 0 && f.err == nil; {
		n := min(int64(len(rest)), blockBytes-at%blockBytes)
		if n == blockBytes {
			n = int64(len(rest)) / blockBytes * blockBytes
			f.store(rest[:n], at)
		} else {
			f.hold(rest[:n], at)
		}
		rest, at = rest[n:], at+n
	}
	if f.err != nil {
		return 0, f.err
	}
	return len(b), nil
}

// hold joins b to the latest fragment if it can, so that a rank which writes in order keeps only the two ends.
func (f *File) hold(b []byte, at int64) {
	if n := len(f.held); n == 0 || at%blockBytes == 0 || f.held[n-1].at+int64(len(f.held[n-1].data)) != at {
		f.held = append(f.held, fragment{at: at})
	}
	last := &f.held[len(f.held)-1]
	if n := len(last.data) + len(b); n > cap(last.data) && int64(n) > blockBytes/heldBlocks {
		last.data = append(f.buffer(), last.data...)
	}
	if last.data = append(last.data, b...); int64(len(last.data)) == blockBytes {
		f.store(last.data, last.at)
		f.recycle(last.data)
		f.held = f.held[:len(f.held)-1]
	}
}

// buffer returns room for a block. Buffers are used again, since garbage of the
// file's size would double the memory that a rank needs.
func (f *File) buffer() (b []byte) {
	if n := len(f.spare); n > 0 {
		b, f.spare = f.spare[n-1], f.spare[:n-1]
		return b
	}
	return make([]byte, 0, blockBytes)
}

func (f *File) recycle(b []byte) {
	if int64(cap(b)) >= blockBytes {
		f.spare = append(f.spare, b[:0])
	}
}

func (f *File) store(blocks []byte, at int64) {
	if f.err != nil {
		return
	}
	if _, f.err = f.handle.WriteAt(blocks, at); f.named {
		f.written = append(f.written, receiptFor(blocks, at))
	}
}

// Settle is collective, and is to be called now and then. It bounds the memory
// that fragments take, and tells all ranks if a write has failed.
func (f *File) Settle() error {
	const extentBytes = 24 // which every rank's fragments take on all ranks, in an exchange
	cost := int64(len(f.held) * f.size * extentBytes)
	for _, h := range f.held {
		cost += int64(cap(h.data))
	}
	const full, failed = 1, 2
	state := 0
	if f.err != nil {
		state = failed
	} else if cost > heldBlocks*blockBytes {
		state = full
	}
	switch state, err := f.greatest(state); {
	case err != nil:
		return err
	case state == failed:
		return f.agree(f.err)
	case state == full:
		return f.exchange(false)
	}
	return nil
}
