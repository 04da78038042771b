package console

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// Inheritable returns stdin if rank 0 can read it itself, which leaves what it
// does not read to the next program. A terminal serves only the launcher's
// process group.
func Inheritable(stdin io.Reader) *os.File {
	file, _ := stdin.(*os.File)
	if info, err := file.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return nil
	}
	return file
}

// Patient returns stdin or, for a terminal, a reader of it that waits while the
// launcher is in the background, until ctx ends. It tells the outlets of what is typed.
func Patient(ctx context.Context, stdin io.Reader, outlets ...*Outlet) io.Reader {
	if file, ok := stdin.(*os.File); ok && Inheritable(file) == nil {
		failBackgroundReads()
		return keyboard{ctx, file, outlets}
	}
	return stdin
}

type keyboard struct {
	ctx     context.Context
	file    *os.File
	outlets []*Outlet
}

func (t keyboard) Read(p []byte) (int, error) {
	for {
		length, err := t.file.Read(p)
		if bytes.HasSuffix(p[:length], []byte("\n")) {
			for _, o := range t.outlets {
				o.answered()
			}
		}
		if !errors.Is(err, syscall.EIO) {
			return length, err
		}
		select {
		case <-t.ctx.Done():
			return 0, io.EOF
		case <-time.After(200 * time.Millisecond): // the job may be in the foreground by then
		}
	}
}

// Feed copies stdin in the background, and then closes to. Nobody waits for
// it, since a read of a terminal cannot be cut short.
func Feed(to io.WriteCloser, stdin io.Reader) {
	go func() {
		defer to.Close()
		if stdin != nil {
			_, _ = io.Copy(to, stdin) // rank 0 need not read it all
		}
	}()
}
