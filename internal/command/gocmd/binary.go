package gocmd

import (
	"fmt"
	"os"
	"path/filepath"
)

// IsBinary reports whether the operand of a [Run] is a program that has been built.
func IsBinary(operand string) bool {
	info, err := os.Stat(operand)
	return err == nil && !info.IsDir() && !isGoFile(operand)
}

// Prebuilt returns the absolute name of a binary. It refuses flags, which could have no effect.
func Prebuilt(binary string, flags []Flag) (string, error) {
	if len(flags) > 0 {
		return "", fmt.Errorf("-%s is for building, but %s is a binary", flags[0].Name, binary)
	}
	return filepath.Abs(binary)
}
