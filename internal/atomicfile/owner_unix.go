//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner keeps at least the group, to which the permissions refer. Only root can keep another's user.
func keepOwner(file *os.File, previous fs.FileInfo) {
	if owner, ok := previous.Sys().(*syscall.Stat_t); ok && file.Chown(int(owner.Uid), int(owner.Gid)) != nil {
		_ = file.Chown(-1, int(owner.Gid))
	}
}
