package atomicfile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A Draft is a file that is to replace another once it is whole.
type Draft struct {
	*os.File
	Key string // lets other processes [Open] it

	target    string
	temporary string      // its name before the rename
	previous  fs.FileInfo // of the file that it replaces, or nil
}

// Create starts a file that will replace the one at path. Where the system
// allows, the draft is in no folder, so that a kill leaves nothing; only
// processes on this host can open it then.
func Create(path string) (*Draft, error) { return create(path, true) }

// CreateNamed is [Create] for a draft that other hosts have to open.
func CreateNamed(path string) (*Draft, error) { return create(path, false) }

func create(path string, nameless bool) (*Draft, error) {
	target, previous, err := resolve(path)
	if err != nil {
		return nil, err
	}
	d, mode := &Draft{target: target, previous: previous}, fs.FileMode(0o666)
	if previous != nil {
		mode = readWrite // until it has the right group
	}
	// The name is random, so that two jobs which write to one path cannot mix their bytes.
	d.temporary = fmt.Sprintf("%s.%016x.partial", stem(target), rand.Uint64())
	if nameless {
		d.File, d.Key = createNameless(filepath.Dir(target), mode)
	}
	if d.File == nil {
		d.Key = filepath.Base(d.temporary)
		if d.File, err = os.OpenFile(d.temporary, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode); err != nil {
			return nil, err
		}
	}
	if previous != nil { // either may be refused, as where files have no modes
		keepOwner(d.File, previous)
		_ = d.Chmod(previous.Mode().Perm() | readWrite)
	}
	return d, nil
}

// readWrite is what a draft has to allow, so that other processes can open it.
const readWrite = 0o600

// stem is what the names of a file's drafts start with. It leaves room for the rest.
func stem(target string) string {
	if folder, name := filepath.Split(target); len(name) > 100 {
		return fmt.Sprintf("%s%.16x", folder, sha256.Sum256([]byte(name)))
	}
	return target
}

var draftSuffix = regexp.MustCompile(`^\.[0-9a-f]{16}\.partial$`)

// RemoveDrafts frees the room that killed writers of path took. A writer that
// is still at work may then fail to commit.
func RemoveDrafts(path string) {
	target, _, err := resolve(path)
	if err != nil {
		return
	}
	folder, err := os.Open(filepath.Dir(target))
	if err != nil {
		return
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	prefix := filepath.Base(stem(target))
	for _, name := range names {
		if suffix, ok := strings.CutPrefix(name, prefix); ok && draftSuffix.MatchString(suffix) {
			os.Remove(stem(target) + suffix)
		}
	}
}

// Open opens, for reading and writing, a draft that another process has made for path.
func Open(path, key string) (*os.File, error) {
	if Nameless(key) {
		return openNameless(key)
	}
	Refresh(path)
	target, _, err := resolve(path) // here, since hosts may mount the folder in different places
	if err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(filepath.Dir(target), key), os.O_RDWR, 0)
}

// Nameless reports whether a key is that of a draft in no folder.
func Nameless(key string) bool { return strings.HasPrefix(key, "/") }

// ErrRemoved is for a draft that is no longer in its folder.
var ErrRemoved = errors.New("the unfinished file was removed; is another job writing to this path?")

// Commit puts the draft in the file's place. Other writers have to have synced and closed it.
func (d *Draft) Commit() error {
	if d.previous != nil && d.previous.Mode()&readWrite != readWrite {
		_ = d.Chmod(d.previous.Mode().Perm())
	}
	err := d.Sync()
	if err == nil && Nameless(d.Key) {
		err = link(d.File, d.temporary)
	}
	if err == nil {
		err = d.Close() // which is when some file systems report a full disk
	}
	if err != nil {
		return err
	}
	if err := os.Rename(d.temporary, d.target); errors.Is(err, fs.ErrNotExist) {
		return ErrRemoved
	} else if err != nil {
		return err
	}
	// Where a folder cannot be synced, a power cut may bring back the previous file, which is whole.
	if folder, err := os.Open(filepath.Dir(d.target)); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
	return nil
}

// Discard removes the draft, unless it was committed.
func (d *Draft) Discard() {
	d.Close()
	os.Remove(d.temporary)
}
