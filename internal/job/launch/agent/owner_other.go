//go:build !unix

package agent

import "io/fs"

func isTrusted(fs.FileInfo) bool { return false }
