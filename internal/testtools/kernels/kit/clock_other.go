//go:build !linux

package kit

import "time"

func processorTime() time.Duration { return 0 }
