//go:build !unix

package rendezvous

func isInheritedSocket(int) bool { return false }
