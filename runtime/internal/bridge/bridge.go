// Package bridge lets par build a communicator without comm exporting the means.
package bridge

import "github.com/commopt/commopt/runtime/internal/node"

// World returns a new *comm.Comm that spans the node's job:
//
//	c := bridge.World(n).(*comm.Comm)
//
// Call it at most once per node. Importing comm sets it; the result is untyped
// because comm imports this package.
var World func(n *node.Node) any
