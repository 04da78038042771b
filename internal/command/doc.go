// Package command groups the work behind the verbs of cmd/commopt, which itself
// reads the command line and prints. A package belongs here if it drives the
// optimizer or the go command on behalf of a user. No program links any of it.
//
// A build goes through five of them: gocmd runs the go command, load
// type-checks the packages, optimize checks, plans and rewrites them, library
// copies those in the module cache, and save writes the result. The others each
// serve one verb:
//
//	explain     commopt explain
//	lsp         commopt lsp
//	release     commopt version, and whether a runtime fits the tool
//	report      commopt report
//	standalone  commopt rewrite -o
//	starter     commopt init
//	vettool     commopt vet
package command
