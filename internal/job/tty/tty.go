// Package tty tells a person's screen and keyboard from files and pipes.
package tty

import "os"

// Is reports whether a reader or writer is a terminal, or another device such as /dev/null.
func Is(stream any) bool {
	file, _ := stream.(*os.File)
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
