package survey

import (
	"flag"
	"io"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// Flags defines the checks' flags as go vet does: -NAME and -NAME.FLAG.
func Flags(checks []*analysis.Analyzer) *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, check := range checks {
		flags.Bool(check.Name, true, "")
		check.Flags.VisitAll(func(f *flag.Flag) { flags.Var(f.Value, check.Name+"."+f.Name, f.Usage) })
	}
	return flags
}

// Select sets the checks' flags, and returns the checks to run. As under go vet,
// -NAME=false leaves one out, and -NAME leaves out those that are not so named.
func Select(checks []*analysis.Analyzer, words []string) ([]*analysis.Analyzer, error) {
	flags := Flags(checks)
	if err := flags.Parse(words); err != nil {
		return nil, err
	}
	named := map[string]bool{}
	flags.Visit(func(f *flag.Flag) {
		if slices.ContainsFunc(checks, func(check *analysis.Analyzer) bool { return check.Name == f.Name }) {
			named[f.Name] = f.Value.String() == "true"
		}
	})
	only := slices.Contains(slices.Collect(maps.Values(named)), true)
	return slices.DeleteFunc(slices.Clone(checks), func(check *analysis.Analyzer) bool {
		on, isNamed := named[check.Name]
		return !on && (isNamed || only)
	}), nil
}
