package atomicfile

import (
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// createNameless returns nil if it cannot. The key is a path and the identity of what it has to lead to.
func createNameless(folder string, mode fs.FileMode) (file *os.File, key string) {
	file, err := os.OpenFile(folder, os.O_RDWR|unix.O_TMPFILE, mode)
	if err != nil {
		return nil, ""
	}
	id, err := identity(ownPath(file))
	if err != nil {
		file.Close()
		return nil, ""
	}
	return file, fmt.Sprintf("/proc/%d/fd/%d %s", os.Getpid(), file.Fd(), id)
}

// openNameless looks first: on another host or in another container, the path leads to some other file.
func openNameless(key string) (*os.File, error) {
	path, want, _ := strings.Cut(key, " ")
	if id, err := identity(path); err != nil || id != want {
		return nil, fs.ErrNotExist
	}
	return os.OpenFile(path, os.O_RDWR, 0)
}

// identity tells a file from all others, on any host.
func identity(path string) (string, error) {
	var info unix.Stat_t
	if err := unix.Stat(path, &info); err != nil {
		return "", err
	}
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return fmt.Sprint(info.Dev, info.Ino, " ", string(boot)), err
}

func ownPath(file *os.File) string { return fmt.Sprint("/proc/self/fd/", file.Fd()) }

func link(file *os.File, name string) error {
	return unix.Linkat(unix.AT_FDCWD, ownPath(file), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
}
