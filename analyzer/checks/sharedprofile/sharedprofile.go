// Package sharedprofile defines a check for a profile or an execution trace that
// every rank writes to the same file.
//
//	f, _ := os.Create("cpu.prof") // every rank runs main
//	pprof.StartCPUProfile(f)
//	par.Main(simulate)
package sharedprofile

import (
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/parcheck"
	"github.com/commopt/commopt/analyzer/checks/internal/trace"
)

// Analyzer is the check.
var Analyzer = parcheck.Check{
	Name:     "sharedprofile",
	Doc:      "report a profile or an execution trace that all ranks write to one file",
	Kinds:    []trace.Kind{trace.SharedProfile},
	Describe: describe,
}.Analyzer()

// instead has the flag of commopt run that does a call's work for all ranks.
var instead = map[string]string{
	"pprof.StartCPUProfile":  "remove it and use commopt run -cpuprofile FILE, which merges the ranks' profiles, or ",
	"pprof.WriteHeapProfile": "remove it and use commopt run -memprofile FILE, which merges the ranks' profiles, or ",
	"trace.Start":            "use commopt run -trace FILE for a timeline of all ranks, or ",
}

func describe(pass *analysis.Pass, f trace.Fault) parcheck.Words {
	return parcheck.Words{
		Problem: fmt.Sprintf("every rank calls %s on the one file that is created at %s, so they overwrite each other", f.What, parcheck.Line(pass, f.Context)),
		Advice:  instead[f.What] + "put the rank or os.Getpid() in the file's name",
		Context: "every rank creates the file here",
	}
}
