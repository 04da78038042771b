//go:build !linux

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

func createNameless(string, fs.FileMode) (file *os.File, key string) { return nil, "" }

func openNameless(string) (*os.File, error) { return nil, errors.ErrUnsupported }

func link(*os.File, string) error { return errors.ErrUnsupported }
