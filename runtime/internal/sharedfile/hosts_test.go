package sharedfile

import (
	"cmp"
	"io/fs"
	"os"
	"sync"
	"testing"

	"github.com/commopt/commopt/internal/atomicfile"
)

// Hosts stands for a shared file system of which each rank is a client. As NFS's
// do, they write whole pages, with zeros for what they were not given.
type Hosts struct {
	Page  int64
	Fault func(op string) error // may fail a "write", a "sync" or a "close"

	mu      sync.Mutex
	Writes  map[int64]int // by page
	Writers int
}

// Use puts the hosts between the ranks and their drafts, for the length of a test.
func (h *Hosts) Use(t *testing.T, block int64) {
	realOpen, realBlock := open, blockBytes
	t.Cleanup(func() { open, blockBytes = realOpen, realBlock })
	blockBytes, h.Writes = cmp.Or(block, blockBytes), make(map[int64]int)
	open = func(path, key string) (handle, error) {
		if atomicfile.Nameless(key) {
			return nil, fs.ErrNotExist
		}
		file, err := atomicfile.Open(path, key)
		return &client{File: file, hosts: h}, err
	}
}

type client struct {
	*os.File
	hosts *Hosts
	wrote bool
}

func (c *client) fault(op string) error {
	c.hosts.mu.Lock()
	defer c.hosts.mu.Unlock()
	if c.hosts.Fault == nil {
		return nil
	}
	return c.hosts.Fault(op)
}

func (c *client) Sync() error  { return c.fault("sync") }
func (c *client) Close() error { return cmp.Or(c.File.Close(), c.fault("close")) }

func (c *client) WriteAt(b []byte, at int64) (int, error) {
	if err := c.fault("write"); err != nil {
		return 0, err
	}
	h := c.hosts
	h.mu.Lock()
	defer h.mu.Unlock()
	if !c.wrote {
		c.wrote = true
		h.Writers++
	}
	info, err := c.Stat()
	if err != nil {
		return 0, err
	}
	from, end := at/h.Page*h.Page, at+int64(len(b))
	pages := make([]byte, max(end, min((end+h.Page-1)/h.Page*h.Page, info.Size()))-from)
	copy(pages[at-from:], b)
	for page := from / h.Page; page*h.Page < end; page++ {
		h.Writes[page]++
	}
	_, err = c.File.WriteAt(pages, from)
	return len(b), err
}
