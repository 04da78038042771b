package sharedfile

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"

	"github.com/commopt/commopt/internal/atomicfile"
)

// A receipt records a write.
type receipt struct {
	at, bytes int64
	sum       uint32
}

func receiptFor(b []byte, at int64) receipt { return receipt{at, int64(len(b)), crc32.ChecksumIEEE(b)} }

// readBack checks, once all ranks have closed the draft, that it has what this rank wrote.
func (f *File) readBack(path, key string) error {
	h, err := open(path, key)
	if errors.Is(err, fs.ErrNotExist) {
		return atomicfile.ErrRemoved
	} else if err != nil {
		return err
	}
	defer h.Close()
	dropCache(h)
	buffer := make([]byte, blockBytes)
	for _, r := range f.written {
		sum := crc32.NewIEEE()
		n, err := io.CopyBuffer(sum, io.NewSectionReader(h, r.at, r.bytes), buffer)
		if err != nil {
			return err
		}
		if n != r.bytes || sum.Sum32() != r.sum {
			return fmt.Errorf("the file system has not kept the %d bytes that rank %d wrote at offset %d, so the file was not replaced", r.bytes, f.rank, r.at)
		}
	}
	return nil
}
