// Package compiler groups the forms that the analyzer and the printer share. Nothing
// here may import the runtime: generated code names it only as text.
//
//   - ir is the block IR: what one thread does, and the plan's loops and transfers.
//   - loop is the loop IR: what a rank does, with its loads and stores explicit.
//   - backend builds the second from the first, and has the passes over it.
//
// The front end, which needs go/ssa, is below analyzer.
//
// # Size of the generated code
//
// After unrolling, a version of a block holds each statement twice as scalar code: for a sweep and
// the threads left over, or with and without indices. Vectors hold it once more, or up to five
// times if it is small and has an inner loop, and inline up to 2,000 statements of helpers. Each
// inspector that needs the statement holds it once more, and a prefetch repeats its inspector.
//
// Go inlines nothing into a function literal that it has copied along with its function, and a
// vector loop would then be slower than a scalar one. So a function that holds a compiled block is
// marked go:noinline, and a function literal that does gets a go statement which never runs.
package compiler
