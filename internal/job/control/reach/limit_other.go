//go:build !unix

package reach

import "math"

func descriptorLimit() uint64 { return math.MaxUint64 }
