package callsite

import (
	"path"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/job/inlined"
)

// WithInlined returns s with a frame for each call that commopt has inlined.
func (s Stack) WithInlined() (all Stack) {
	s = s.withoutRunners()
	for k, frame := range s {
		position, calls := inlined.Split(frame.Position)
		// A function literal in a helper has the helper's calls, and so does the frame that runs it.
		if calls != nil && !slices.ContainsFunc(s[k+1:], func(outer Frame) bool {
			_, shown := inlined.Split(outer.Position)
			return slices.Equal(shown, calls)
		}) {
			dir := path.Dir(position)
			for _, call := range calls {
				all = append(all, Frame{call.Function, position})
				position = s[k+1:].locate(call.From, dir)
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

// locate completes a position that is relative to dir, or starts with the import path of another module's package.
// The latter stays so unless a frame of s shows where that package is.
func (s Stack) locate(position, dir string) string {
	pkg, name := path.Split(position)
	if pkg == "" || strings.HasPrefix(pkg, "./") {
		return path.Join(dir, position)
	}
	file := name[:strings.LastIndexByte(name, ':')+1]
	for _, frame := range s {
		written, _ := inlined.Split(frame.Position)
		folder, own := path.Split(written)
		if strings.HasPrefix(frame.Function, strings.TrimSuffix(pkg, "/")+".") || strings.HasPrefix(frame.Function, "main.") && strings.HasPrefix(own, file) {
			return folder + name
		}
	}
	return position
}
