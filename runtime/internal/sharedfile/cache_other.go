//go:build !linux

package sharedfile

// dropCache leaves it to the opening of the file, at which a client checks its cache with the server.
func dropCache(handle) {}
