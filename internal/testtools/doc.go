// Package testtools groups what tests commopt as a whole. Only tests and
// benchmarks may import it. docs/architecture.md#tests has the commands.
//
// Tools:
//
//	scratch       throwaway modules that use this checkout
//	declarations  the exported types of a package, without the go command
//	irtest        small programs for golden tests of passes, which build nothing
//	wants         analyzers against the comments in their cases
//	manual        the code on the pages of the docs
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
//
// At the top of the module, testdata/src has the analyzers' cases and the golden files of rewritten
// code, and testdata/corpus has wrong and right message passing. The commands are tested by the
// scripts in cmd/commopt/testdata. Tests of dumped IR and of explain rewrite their files with
// -update.
//
// # Settings
//
// COMMOPT_TEST_LONG=1 adds the long cases: most of the whole programs, many ranks, installing, the
// manual's commands, builds for six platforms and Chromium. One of them takes 9 GiB. Do not combine it with
// -race in runtime/comm; use -short there, which tries each transport and topology but not each
// pair. With COMMOPT_TEST_VECTORS=1, a build without vectors fails.
//
// A test that needs root, or a tool such as gopls, NumPy or Slurm, skips without it, and fails if
// CI is set. The flag -vet=off only saves time, since .ci/run applies more checks than go test
// would.
//
// # Keeping the tests quick
//
// Most of the time goes to the go command. So check a plan, a dump or a listing if that shows the
// fault, and build nothing. If a test has to build:
//
//   - Build its programs in one call, with the flags of scratch.Output, which leave out the
//     symbols. bundle.Build links several programs of this module as one binary.
//   - Use the settings that other tests use. A new GOEXPERIMENT, GOAMD64, -gcflags=all= or
//     -trimpath compiles the standard library again. A copy of the runtime in another folder
//     compiles that again, and a new set of flags for go vet has both vetted again.
//   - Give the test's own packages -gcflags=PATTERN=-N -l -dwarf=false, unless they do much work or
//     count allocations.
//   - Use few element types, since a package compiles the runtime's generic code again for each.
//     For the same reason, keep generic types with many methods out of what par's types can reach.
//   - Run many ranks in one process, as a bundled program does with COMMOPT_TEST_IN_PROCESS=7.
//     COMMOPT_N starts processes, which are slow when they outnumber the cores.
//   - Run jobs side by side if they mostly wait, as those with COMMOPT_JITTER do.
//
// To test an analyzer, use wants.Run or wants.Load: analysistest type-checks the standard library
// from source each time, and packages.Load compiles what it is given. For a package's exported
// types alone, use declarations.Import.
package testtools
