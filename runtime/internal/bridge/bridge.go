// Package bridge lets the runtime's packages call into comm without that exporting the means.
package bridge

import "github.com/commopt/commopt/runtime/internal/node"

// World returns a new *comm.Comm that spans the node's job:
//
//	c := bridge.World(n).(*comm.Comm)
//
// Call it at most once per node. Importing comm sets it; the result is untyped
// because comm imports this package.
var World func(n *node.Node) any

// Library returns the communicator for the runtime's own collective calls, given
// the one that World returned:
//
//	c := bridge.Library(w.Comm()).(*comm.Comm)
//
// Its messages never match the program's. A wait on it, or on one made from it,
// counts as a wait in a par call, so only the goroutine in that call may use it.
var Library func(world any) any
