package ssh

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
)

// A File is a program that another host may have too, on a shared disk.
type File struct {
	Path   string // absolute
	Size   int64
	Digest string // SHA-256, in hexadecimal
}

// Describe reads the file at path.
func Describe(path string) (f File, err error) {
	if f.Path, err = filepath.Abs(path); err != nil {
		return File{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	digest := sha256.New()
	f.Size, err = io.Copy(digest, file)
	f.Digest = hex.EncodeToString(digest.Sum(nil))
	return f, err
}

// CopyTo writes the file's bytes.
func (f File) CopyTo(to io.Writer) error {
	file, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyN(to, file, f.Size)
	return err
}
