//go:build !linux

package buffer

import "unsafe"

func adviseHuge(unsafe.Pointer, int) {}

// Discard does nothing here.
func Discard([]byte) {}

func mapFresh(int) []byte { return nil }

func unmap([]byte) {}
