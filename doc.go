// Package commopt is a communication optimizer for Go. You write a parallel
// algorithm as if memory were shared, and it runs as loops and messages on many
// processes, with the same bits on any number of them.
//
// There is nothing to call here. Programs import
// [github.com/commopt/commopt/runtime/par], and are built and run by
// [github.com/commopt/commopt/cmd/commopt].
package commopt

import (
	"embed"

	"github.com/commopt/commopt/internal/command/release"
)

// Only a package above them can embed these.
//
//go:embed runtime/par/*.go runtime/rt/*.go runtime/internal/vector/*.go
var runtimeSource embed.FS

func init() { release.Source = runtimeSource }
