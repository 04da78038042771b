package parfile

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/commopt/commopt/internal/atomicfile"
	"github.com/commopt/commopt/runtime/comm"
)

// A source is a file that is being read. Rank 0 reads the header. The rest is
// read by all ranks if the file is direct, and otherwise dealt out by rank 0.
type source struct {
	*team
	extent
	file  *os.File
	mine  []byte // the latest chunk
	stage string // for the meter

	// On rank 0.
	theirs     []byte        // the latest for another rank
	stream     *bufio.Reader // the contents, unpacked
	raw, plain *counter      // below and above the unpacking
}

// An extent is what all ranks know of a source.
type extent struct {
	direct          bool
	start           int64 // of the data, in the contents
	bytes, modified int64 // of a regular file
	most            int64 // that the contents can be long, or 0 if there is no telling
}

// maxInflation bounds how many bytes of contents one byte of gzip can stand for.
const maxInflation = 1032

// A counter also keeps its reader's error, which bufio would forget.
type counter struct {
	io.Reader
	n   int64
	err error
}

func (c *counter) Read(p []byte) (n int, err error) {
	if c.err == nil {
		n, c.err = c.Reader.Read(p)
		c.n += int64(n)
	}
	return n, c.err
}

// open returns a file with the header that readHeader finds on rank 0.
func open[H any](t *team, readHeader func(*source) (H, error)) (s *source, header H, err error) {
	s = &source{team: t, stage: "reading"}
	if t.rank == 0 {
		if err = s.openStream(); err == nil {
			header, err = readHeader(s)
			s.start = s.plain.n - int64(s.stream.Buffered())
		}
	}
	if err = t.agree(err); err != nil {
		s.close()
		return nil, header, err
	}
	if s.extent = broadcast(t, s.extent); s.direct {
		// A name such as /dev/stdin means another file to each process.
		s.direct = !t.anyone(t.rank > 0 && !s.openAgain())
	}
	return s, broadcast(t, header), nil
}

func (s *source) close() { s.file.Close() }

// openAgain looks first, since opening a pipe would wait for its writer. It compares
// afterwards, since only opening a file makes a host ask its server about it.
func (s *source) openAgain() bool {
	atomicfile.Refresh(s.path)
	info, err := os.Stat(s.path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if s.file, err = os.Open(s.path); err == nil {
		info, err = s.file.Stat()
	}
	return err == nil && info.Size() == s.bytes && info.ModTime().UnixNano() == s.modified
}

func (s *source) openStream() (err error) {
	atomicfile.Refresh(s.path)
	if s.file, err = os.Open(s.path); err != nil {
		return err
	}
	info, err := s.file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return errors.New("this is a folder, not a file")
	}
	if info.Mode().IsRegular() && info.Size() > 0 {
		s.extent = extent{direct: true, bytes: info.Size(), modified: info.ModTime().UnixNano(), most: info.Size()}
	}
	s.raw = &counter{Reader: s.file}
	s.layer(s.raw, underneath)
	if s.startsWith(0, "\x1f\x8b") {
		unpacked, err := gzip.NewReader(s.stream)
		if err != nil {
			return explainGzip(err)
		}
		s.layer(gzipReader{unpacked}, underneath)
		s.direct, s.most = false, s.most*maxInflation
	}
	for _, a := range archives {
		if s.startsWith(a.offset, a.magic) {
			return fmt.Errorf("this is %s; unpack it first", a.name)
		}
	}
	if _, err := s.stream.Peek(1); err != io.EOF {
		return err
	}
	return errors.New("the file is empty")
}

var archives = []struct {
	offset      int
	magic, name string
}{
	{0, "PK\x03\x04", "a zip archive, as .npz and .xlsx files are"},
	{257, "ustar\x00", "a tar archive"},
	{257, "ustar  \x00", "a tar archive"},
	{4, "1AY&SY", "compressed with bzip2"},
	{0, "\xfd7zXZ", "compressed with xz"},
	{0, "\x28\xb5\x2f\xfd", "compressed with zstd"},
	{0, "\x1f\x8b", "gzipped twice"},
}

// underneath is the buffer of each layer but that of text, which has to hold a whole line.
const underneath = 32 << 10

func (s *source) layer(contents io.Reader, buffer int) {
	s.plain = &counter{Reader: contents}
	s.stream = bufio.NewReaderSize(s.plain, buffer)
}

func (s *source) startsWith(offset int, magic string) bool {
	start, _ := s.stream.Peek(offset + len(magic))
	return len(start) > offset && bytes.Equal(start[offset:], []byte(magic))
}

type gzipReader struct{ *gzip.Reader }

func (g gzipReader) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	return n, explainGzip(err)
}

func explainGzip(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	if err == io.ErrUnexpectedEOF {
		return errors.New("the gzip data is cut short")
	} else if corrupt || err == gzip.ErrChecksum || err == gzip.ErrHeader {
		return fmt.Errorf("the gzip data is damaged (%w)", err)
	}
	return err
}

// deal calls next on rank 0 once for each rank, until it fails or gives io.EOF. It returns
// this rank's chunk, which lasts until the next, with its error and whether to go on.
func (s *source) deal(next func(room []byte) ([]byte, error)) (chunk []byte, more bool, err error) {
	failed := 0
	if s.rank == 0 {
		s.mine, err = next(s.mine)
		for rank := 1; rank < s.size; rank++ {
			if s.theirs = s.theirs[:0]; err == nil {
				s.theirs, err = next(s.theirs)
				failed = rank
			}
			must(comm.Send(s.comm, s.theirs, rank, 0))
		}
		s.meter.Show(s.stage, s.raw.n, s.bytes)
	} else {
		status, err := comm.Probe[byte](s.comm, 0, 0)
		must(err)
		s.mine = resized(s.mine, status.Count)
		_, err = comm.Recv(s.comm, s.mine, 0, 0)
		must(err)
	}
	if more = broadcast(s.team, err == nil); more {
		return s.mine, true, nil
	}
	if err == io.EOF {
		err = nil
	}
	if err = s.agree(err); broadcast(s.team, failed) != s.rank {
		err = nil
	}
	return s.mine, false, err
}

// readAt fills p from a direct file.
func (s *source) readAt(p []byte, offset int64) error {
	_, err := s.file.ReadAt(p, offset)
	if err == io.EOF {
		return errors.New("the file shrank while it was read")
	}
	return atomicfile.Cause(err)
}
