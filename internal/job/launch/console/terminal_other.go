//go:build !unix

package console

func failBackgroundReads() {}
