package survey

import (
	"fmt"
	"runtime/debug"

	"golang.org/x/tools/go/analysis"
)

// guard returns copies of the checks, and of all that they require, which read
// unsaved text and whose panics cost only their own findings.
func guard(checks []*analysis.Analyzer, read func(name string) ([]byte, error)) []*analysis.Analyzer {
	copies := map[*analysis.Analyzer]*analysis.Analyzer{}
	var copyAll func([]*analysis.Analyzer) []*analysis.Analyzer
	copyAll = func(originals []*analysis.Analyzer) (guarded []*analysis.Analyzer) {
		for _, original := range originals {
			if copies[original] == nil {
				twin := *original
				copies[original] = &twin
				twin.Requires = copyAll(original.Requires)
				twin.Run = func(pass *analysis.Pass) (result any, err error) {
					defer recoverInto(&err)
					own := *pass
					own.Analyzer, own.ReadFile, own.ResultOf = original, read, map[*analysis.Analyzer]any{}
					for _, required := range original.Requires {
						own.ResultOf[required] = pass.ResultOf[copies[required]]
					}
					return original.Run(&own)
				}
			}
			guarded = append(guarded, copies[original])
		}
		return guarded
	}
	return copyAll(checks)
}

func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}
