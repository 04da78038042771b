package launch

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// inheritable returns stdin if rank 0 can read it itself, which leaves what it
// does not read to the next program. A terminal serves only the launcher's
// process group.
func inheritable(stdin io.Reader) *os.File {
	file, _ := stdin.(*os.File)
	if info, err := file.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return nil
	}
	return file
}

// relayInput copies to rank 0. Nobody waits for it, since a read of a terminal
// cannot be cut short.
func relayInput(to io.WriteCloser, stdin io.Reader, exited <-chan struct{}) {
	defer func() { _ = to.Close() }()
	if _, terminal := stdin.(*os.File); terminal {
		failBackgroundReads()
	}
	for {
		if _, err := io.Copy(to, stdin); !errors.Is(err, syscall.EIO) {
			return
		}
		select {
		case <-exited:
			return
		case <-time.After(200 * time.Millisecond): // the job may be in the foreground by then
		}
	}
}
