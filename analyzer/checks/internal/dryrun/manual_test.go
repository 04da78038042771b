package dryrun_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/commopt/commopt/analyzer/checks"
	"github.com/commopt/commopt/analyzer/checks/sharedtags"
)

// exampleFile puts an example in a job, and for sharedtags in a library.
const exampleFile = `package manual

import "github.com/commopt/commopt/runtime/comm"

func init() { comm.Main(%[1]s) }

func %[1]s(c *comm.Comm) error {
	left, right := (c.Rank()+c.Size()-1)%%c.Size(), (c.Rank()+1)%%c.Size()
	in, out := make([]int, 4), make([]int, 4)
	_, _, _, _ = left, right, in, out
	%[2]s
	return nil
}
`

func turnOnSharedTags(t *testing.T) {
	t.Helper()
	set := func(value string) {
		if err := sharedtags.Analyzer.Flags.Set("on", value); err != nil {
			t.Fatal(err)
		}
	}
	set("true")
	t.Cleanup(func() { set("false") })
}

// Each check's wrong example gets its finding and no other, and the right one gets none.
func TestManual(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(checkout(t), "docs", "reference", "vet-comm.md"))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{}
	var want, got []string
	for _, check := range checks.Comm() {
		section := regexp.MustCompile("(?s)\n## " + check.Name + "\n[^#]*?```go\n// wrong\n(.*?)// right\n(.*?)```").FindSubmatch(manual)
		if section == nil {
			t.Fatalf("the manual has no examples for %s", check.Name)
		}
		for i, side := range []string{"wrong", "right"} {
			function := side + check.Name
			if check == sharedtags.Analyzer {
				function = strings.ToUpper(function)
			}
			files[side+"_"+check.Name+".go"] = fmt.Appendf(nil, exampleFile, function, section[i+1])
		}
		want = append(want, "wrong_"+check.Name+".go: "+check.Name)
	}
	turnOnSharedTags(t)
	for _, f := range vet(t, module(t, files), ".").findings {
		got = append(got, filepath.Base(f.at.Filename)+": "+f.check)
	}
	if !slices.Equal(got, want) {
		t.Errorf("found\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// TestPrograms shows that a library is silent without the flag.
func TestSharedTags(t *testing.T) {
	turnOnSharedTags(t)
	vet(t, checkout(t), "./testdata/src/sharedtags").compare(t)
}
