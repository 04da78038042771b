package callsite

import (
	"slices"
	"testing"
)

func TestInlinedCallsBecomeFrames(t *testing.T) {
	for name, c := range map[string]struct{ stack, want Stack }{
		"in other folders": {
			Stack{{"main.f", "/m/lib/b.go[lib.at@a.go:5][lib.Sum@.|..|main.go:9]/../b.go:3"}},
			Stack{{"lib.at", "/m/lib/b.go:3"}, {"lib.Sum", "/m/lib/a.go:5"}, {"main.f", "/m/main.go:9"}},
		},
		"in other modules": {
			Stack{{"main.f", "/a/a.go[a.F@x.org|b|b.go:5][b.G@m|main.go:9]:3"}, {"main.main", "/m/main.go:7"}},
			Stack{{"a.F", "/a/a.go:3"}, {"b.G", "x.org/b/b.go:5"}, {"main.f", "/m/main.go:9"}, {"main.main", "/m/main.go:7"}},
		},
		"once for a literal in the helper": {
			Stack{{"main.f.1", "/m/a.go[main.at@a.go:9]:4"}, {"main.f", "/m/a.go[main.at@a.go:9]:5"}},
			Stack{{"main.f.1", "/m/a.go:4"}, {"main.at", "/m/a.go:5"}, {"main.f", "/m/a.go:9"}},
		},
		"not for the user's own directive": {Stack{{"main.f", "/m/gen/../a.y:3"}}, Stack{{"main.f", "/m/gen/../a.y:3"}}},
	} {
		if got := c.stack.WithInlined(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
