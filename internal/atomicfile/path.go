package atomicfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ErrIrregular is for a path that a rename must not replace.
var ErrIrregular = errors.New("it is not a regular file")

// A noFolder is fs.ErrNotExist, in words that do not blame the file.
type noFolder struct{ link string }

func (noFolder) Unwrap() error { return fs.ErrNotExist }

func (e noFolder) Error() string {
	if e.link != "" {
		return "it links to " + e.link + ", whose folder does not exist"
	}
	return "its folder does not exist"
}

// maxLinks ends a circle of links that was made while resolve ran.
const maxLinks = 255

// resolve follows links to the name that a rename has to replace. It also
// returns the file which has that name, or nil.
func resolve(path string) (target string, previous fs.FileInfo, err error) {
	// The system goes first, since it may forbid following a stranger's link.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", nil, ErrIrregular
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) || path == "" {
		return "", nil, err
	}
	link := ""
	for range maxLinks {
		// Split does not clean, which would be wrong for ".." after a link.
		folder, name := filepath.Split(path)
		if folder, err = filepath.EvalSymlinks(cmp.Or(folder, ".")); errors.Is(err, fs.ErrNotExist) {
			return "", nil, noFolder{link}
		} else if err != nil {
			return "", nil, err
		}
		target = filepath.Join(folder, name)
		if previous, err = os.Lstat(target); errors.Is(err, fs.ErrNotExist) && !holdsDescriptors(folder) {
			return target, nil, nil
		} else if err != nil {
			return "", nil, err
		}
		if holdsDescriptors(folder) {
			return "", nil, ErrIrregular
		}
		if previous.Mode()&fs.ModeSymlink == 0 {
			return target, previous, nil
		}
		if link, err = os.Readlink(target); err != nil {
			return "", nil, err
		}
		if path = link; !filepath.IsAbs(link) {
			path = folder + string(filepath.Separator) + link
		}
	}
	return "", nil, errors.New("too many levels of symbolic links")
}

// holdsDescriptors recognizes where /dev/stdout leads. What is there may be a
// regular file, but one that a process holds open.
func holdsDescriptors(folder string) bool {
	return folder == "/dev/fd" || strings.HasPrefix(folder, "/proc/") && filepath.Base(folder) == "fd"
}

// Same reports whether two paths, which need not exist yet, name one file.
func Same(a, b string) bool {
	first, _, errA := resolve(a)
	second, _, errB := resolve(b)
	if errA != nil || errB != nil {
		return a == b
	}
	folder, err := os.Stat(filepath.Dir(first))
	return err == nil && leadsTo(filepath.Dir(second), folder) && filepath.Base(first) == filepath.Base(second)
}

func leadsTo(path string, file fs.FileInfo) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, file)
}

// Refresh makes this host see what another has just put at path. An NFS client
// remembers for up to a minute which file has a name, or that none has, unless
// the folder is opened again.
func Refresh(path string) {
	folder, _ := filepath.Split(path)
	reopen(cmp.Or(folder, "."))
	if target, _, err := resolve(path); err == nil && target != path {
		reopen(filepath.Dir(target))
	}
}

func reopen(folder string) {
	if opened, err := os.Open(folder + string(filepath.Separator)); err == nil { // the separator rules out a pipe
		opened.Close()
	}
}
