//go:build !linux

package job

import (
	"os"
	"time"
)

// A deadman needs Linux. Here a rank that is stopped is left to its launcher.
type deadman struct{}

func newDeadman() deadman { return deadman{} }

func (deadman) reset(time.Duration) {}

func (deadman) close() {}

func isHungUp(*os.File) bool { return false }
