//go:build !linux

package parking

func readHostMemory() int64 { return usualMemory }
