package testnet

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// Do calls f on the host. Sockets that f opens stay there, but goroutines that
// it starts are not on the host.
func (h *Host) Do(f func()) {
	h.t.Helper()
	runtime.LockOSThread()
	home := h.open("/proc/thread-self/ns/net")
	defer home.Close()
	there := h.open("/run/netns/" + h.Name)
	defer there.Close()
	h.enter(there)
	defer func() {
		h.enter(home)
		runtime.UnlockOSThread()
	}()
	f()
}

func (h *Host) open(path string) *os.File {
	namespace, err := os.Open(path)
	if err != nil {
		h.t.Fatal(err)
	}
	return namespace
}

func (h *Host) enter(namespace *os.File) {
	if err := unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET); err != nil {
		h.t.Fatalf("entering %s: %v", namespace.Name(), err)
	}
}
