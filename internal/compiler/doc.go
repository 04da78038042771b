// Package compiler groups the forms that the analyzer and the printer share. Nothing
// here may import the runtime: generated code names it only as text.
//
//   - ir is the block IR: what one thread does, and the plan's loops and transfers.
//   - loop is the loop IR: what a rank does, with its loads and stores explicit.
//   - backend builds the second from the first, and has the passes over it.
//
// The front end, which needs go/ssa, is below analyzer.
package compiler
