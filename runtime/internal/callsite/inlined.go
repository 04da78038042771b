package callsite

import (
	"path"
	"slices"
	"strings"
)

// WithInlined returns s with a frame for each call that commopt has inlined. The compiler's package ir
// writes those, from the innermost outwards, as a detour in the path of a file:
//
//	/src/main.at@main.go:17/../main.go:8
func (s Stack) WithInlined() (all Stack) {
	s = s.withoutRunners()
	for k, frame := range s {
		dir, calls, name := splitDetour(frame.Position)
		if calls == nil {
			all = append(all, frame)
			continue
		}
		position := dir + name
		// A function literal in a helper has the helper's calls, and so does the frame that runs it.
		if !slices.ContainsFunc(s[k+1:], func(outer Frame) bool {
			_, shown, _ := splitDetour(outer.Position)
			return slices.Equal(shown, calls)
		}) {
			for _, call := range calls {
				function, caller, _ := strings.Cut(call, "@")
				all = append(all, Frame{function, position})
				position = s[k+1:].locate(strings.ReplaceAll(caller, "|", "/"), dir)
			}
		}
		all = append(all, Frame{frame.Function, position})
	}
	return all
}

// runners are the functions to which generated code hands a piece of a thread.
var runners = []string{"rt.Gather", "rt.Schedule", "rt.Try", "rt.(*Panic).During"}

// withoutRunners leaves out the calls of those that have got as far as that piece. The user wrote none of
// them, and an inspector's call has the line of its first read, whichever has failed.
func (s Stack) withoutRunners() (kept Stack) {
	inside, callee := false, ""
	for _, frame := range s {
		if !inside || !slices.Contains(runners, strings.TrimPrefix(callee, Library)) {
			kept = append(kept, frame)
		}
		inside, callee = inside || frame.isUsers(), strings.TrimSuffix(frame.Function, "[...]")
	}
	return kept
}

func splitDetour(position string) (dir string, calls []string, name string) {
	if !strings.Contains(position, "/../") {
		return "", nil, position
	}
	parts := strings.Split(position, "/")
	back := slices.Index(parts, "..")
	first := back - (len(parts) - 1 - back)
	if first < 1 || slices.ContainsFunc(parts[first:back], func(call string) bool { return !strings.Contains(call, "@") }) {
		return "", nil, position
	}
	return strings.Join(parts[:first], "/") + "/", parts[first:back], parts[len(parts)-1]
}

// locate completes a position that is relative to dir, or starts with the import path of another module's package.
// The latter stays so unless a frame of s shows where that package is.
func (s Stack) locate(position, dir string) string {
	pkg, name := path.Split(position)
	if pkg == "" || strings.HasPrefix(pkg, "./") {
		return path.Join(dir, position)
	}
	file := name[:strings.LastIndexByte(name, ':')+1]
	for _, frame := range s {
		folder, own := path.Split(path.Clean(frame.Position))
		if strings.HasPrefix(frame.Function, strings.TrimSuffix(pkg, "/")+".") || strings.HasPrefix(frame.Function, "main.") && strings.HasPrefix(own, file) {
			return folder + name
		}
	}
	return position
}
