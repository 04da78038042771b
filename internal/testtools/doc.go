// Package testtools groups what tests commopt as a whole. Only tests and
// benchmarks may import it. docs/reference/testing.md says how to run each part.
//
// Tools:
//
//	scratch       throwaway modules that use this checkout
//	declarations  the exported types of a package, without the go command
//	irtest        small programs for golden tests of passes, which build nothing
//	wants         analyzers against the comments in their cases
//	bundle        several programs as one binary
//	reference     par as a sequential program, to compare results with
//	randprog      random programs that keep the rules
//	testnet       hosts that are network namespaces
//	soak          jobs that are killed at random and resumed
//	cmd           crosscheck and soak as commands, for long runs
//
// Tests that belong to no one package:
//
//	programs      the examples, in every mode, against the reference
//	crosscheck    random programs, likewise
//	kernels       random closed-form kernels, against their twins in plain Go
//	clustertest   jobs under real launchers, and their faults
//	interconnect  messages across hosts and over MPI
package testtools
