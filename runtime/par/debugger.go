package par

import (
	"runtime"

	"github.com/commopt/commopt/runtime/internal/engine"
)

// showElement is what the command element of commopt debug calls. Delve can
// call only a function that is neither generic nor optimized, and this package is built so.
func showElement(s *engine.Share, dims, i, j, k int) string { return s.Show(dims, i, j, k) }

// The linker would drop a function that the program does not use.
func init() { runtime.KeepAlive(showElement) }
