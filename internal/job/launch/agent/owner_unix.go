//go:build unix

package agent

import (
	"io/fs"
	"os"
	"syscall"
)

// isTrusted reports whether a file belongs to this user or to root.
func isTrusted(info fs.FileInfo) bool {
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	return owner == os.Getuid() || owner == 0
}
