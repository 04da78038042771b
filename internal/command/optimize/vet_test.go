package optimize

import (
	"errors"
	"go/token"
	"go/types"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/internal/command/load"
)

func TestFaultyCheckDoesNotStopBuild(t *testing.T) {
	inView := []*packages.Package{{
		ID: "p", Name: "p", PkgPath: "p", Fset: token.NewFileSet(), Types: types.NewPackage("p", "p"), TypesSizes: types.SizesFor("gc", "amd64"),
		Imports: map[string]*packages.Package{load.Runtime + "par": {}},
	}}
	expired := make(chan time.Time)
	close(expired)
	for _, test := range []struct {
		run     func(*analysis.Pass) (any, error)
		timeout <-chan time.Time
		warning string
	}{
		{func(*analysis.Pass) (any, error) { return nil, errors.New("crash\nstack") }, nil, "faulty failed on p: crash\n"},
		{func(*analysis.Pass) (any, error) { <-t.Context().Done(); return nil, nil }, expired, "did not finish in 30s\n"},
	} {
		var stderr strings.Builder
		done := startChecks([]*analysis.Analyzer{{Name: "faulty", Doc: "fail", Run: test.run}}, inView)
		if err := awaitChecks(t.Context(), done, test.timeout, nil, ".", &stderr); err != nil || !strings.HasSuffix(stderr.String(), test.warning) {
			t.Errorf("got %v and %q, want only the warning %q", err, stderr.String(), test.warning)
		}
	}
}
