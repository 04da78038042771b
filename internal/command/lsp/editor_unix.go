//go:build unix

package lsp

import (
	"context"
	"syscall"
	"time"
)

// whenGone notices an editor that dies while a child of its keeps our input open.
func whenGone(ctx context.Context, pid int, gone func()) {
	alive := func() bool { return syscall.Kill(pid, 0) != syscall.ESRCH }
	if !alive() {
		return // its id is from another machine or container
	}
	for ticks := time.Tick(time.Second); alive(); {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
	gone()
}
