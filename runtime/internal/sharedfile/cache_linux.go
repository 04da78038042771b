package sharedfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// dropCache makes the next reads of a synced file come from its disk or its server.
func dropCache(h handle) {
	if file, ok := h.(*os.File); ok {
		_ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED) // without it, opening the file has checked the cache
	}
}
