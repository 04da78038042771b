//go:build !unix

package seating

func isInheritedSocket(int) bool { return false }
