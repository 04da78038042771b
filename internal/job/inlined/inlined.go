// Package inlined reads the calls that led into an inlined helper, which the compiler's package ir
// has written into the path of the helper's file. With Go 1.27 the path has no way back to the file:
//
//	/src/main.go[main.at@main.go:21][main.sides@main.go:56]/../main.go
//	/src/main.go[main.at@main.go:21][main.sides@main.go:56]
package inlined

import (
	"regexp"
	"strings"
)

// A Call is one of a function, from a file and line. The file is relative to the helper's, or starts with an import path.
type Call struct{ Function, From string }

var (
	call   = regexp.MustCompile(`\[([^][/@]+)@([^/]+?:\d+)\]`)
	detour = regexp.MustCompile(`^(.*?)((?:` + call.String() + `)+)(?:/\.\./[^/]+?)?(?P<line>:\d+)?$`)
)

// Split returns a path, which may end with a line, as the user knows it, and the calls from the innermost outwards.
func Split(position string) (written string, calls []Call) {
	if !strings.Contains(position, "]") { // much faster than the pattern
		return position, nil
	}
	parts := detour.FindStringSubmatch(position)
	if parts == nil {
		return position, nil
	}
	for _, m := range call.FindAllStringSubmatch(parts[2], -1) {
		calls = append(calls, Call{m[1], strings.ReplaceAll(m[2], "|", "/")})
	}
	return parts[1] + parts[detour.SubexpIndex("line")], calls
}
