package inlined

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	two := []Call{{"lib.at", "a.go:5"}, {"lib.(*T).Sum", "./../main.go:9"}}
	for position, want := range map[string]struct {
		written string
		calls   []Call
	}{
		"/m/b.go[lib.at@a.go:5][lib.(*T).Sum@.|..|main.go:9]/../b.go:3": {"/m/b.go:3", two},
		"/m/b.go[lib.at@a.go:5][lib.(*T).Sum@.|..|main.go:9]:3":         {"/m/b.go:3", two},
		"/m/b.go[lib.at@a.go:5]/../b.go":                                {"/m/b.go", two[:1]},
		"/m/b.go[lib.at@a.go:5]":                                        {"/m/b.go", two[:1]},
		"C:/m[x@y:1]/b[1].go[f@b[2].go:5]:3":                            {"C:/m[x@y:1]/b[1].go:3", []Call{{"f", "b[2].go:5"}}},
		"/m[x@y:1]/b[1].go:3":                                           {"/m[x@y:1]/b[1].go:3", nil},
		"/m/gen/../a.y:3":                                               {"/m/gen/../a.y:3", nil},
	} {
		if written, calls := Split(position); written != want.written || !slices.Equal(calls, want.calls) {
			t.Errorf("%s: got %s and %v, want %v", position, written, calls, want)
		}
	}
}
