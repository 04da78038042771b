package job

import (
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A deadman is a timer with which the kernel kills this process, even if it is
// stopped. The zero value does nothing.
type deadman struct {
	id     int32
	exists bool
}

func newDeadman() (d deadman) {
	event := struct { // a sigevent, whose zero way to notify is a signal
		value  uintptr
		signal int32
		_      [60]byte
	}{signal: int32(unix.SIGKILL)}
	_, _, errno := unix.Syscall(unix.SYS_TIMER_CREATE, unix.CLOCK_MONOTONIC, uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&d.id)))
	d.exists = errno == 0
	return d
}

func (d deadman) reset(after time.Duration) {
	if d.exists {
		setting := unix.ItimerSpec{Value: unix.NsecToTimespec(after.Nanoseconds())}
		_, _, _ = unix.Syscall6(unix.SYS_TIMER_SETTIME, uintptr(d.id), 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
	}
}

func (d deadman) close() {
	if d.exists {
		_, _, _ = unix.Syscall(unix.SYS_TIMER_DELETE, uintptr(d.id), 0, 0)
	}
}

// isHungUp reports whether a pipe or a terminal has lost its other end.
func isHungUp(output *os.File) (hungUp bool) {
	if raw, err := output.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			poll := []unix.PollFd{{Fd: int32(fd)}}
			_, _ = unix.Poll(poll, 0)
			hungUp = poll[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
		})
	}
	return hungUp
}
