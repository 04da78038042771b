// Package callsite owns the rule that tells the user's code from the library's
// in a stack, so that reports point at the user's file and line.
package callsite

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// Library prefixes the name of every function of commopt's runtime.
const Library = "github.com/commopt/commopt/runtime/"

// A Frame is one call in a stack.
type Frame struct {
	Function string
	Position string // file:line
}

// A Stack lists calls from the innermost outwards.
type Stack []Frame

// Here returns the calling goroutine's stack. In a deferred call during a
// panic, that includes the code that panicked.
func Here() Stack {
	var pcs [128]uintptr
	return At(pcs[:runtime.Callers(2, pcs[:])])
}

// At returns the stack that runtime.Callers recorded.
func At(pcs []uintptr) Stack {
	frames := runtime.CallersFrames(pcs)
	var stack Stack
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		stack = append(stack, Frame{frame.Function, fmt.Sprintf("%s:%d", frame.File, frame.Line)})
	}
	return stack.WithInlined()
}

// Entry returns the innermost position in the user's code, and the short name
// of the function that it called. Both are empty if the user has no frame.
func (s Stack) Entry() (position, callee string) {
	for _, frame := range s {
		if frame.isUsers() {
			return frame.Position, shortName(callee)
		}
		callee = frame.Function
	}
	return "", ""
}

// Written is Entry for a message. It names no function that only generated code calls.
func (s Stack) Written() (position, callee string) {
	if k := slices.IndexFunc(s, Frame.isUsers); k > 0 && strings.HasPrefix(s[k-1].Function, Library+"rt.") {
		return s[k].Position, "a block"
	}
	return s.Entry()
}

// Users returns the frames of the user's code.
func (s Stack) Users() Stack {
	var users Stack
	for _, frame := range s {
		if frame.isUsers() {
			users = append(users, frame)
		}
	}
	return users
}

// plumbing is the standard packages that stand between a user's call and the
// place where it blocks or panics.
var plumbing = []string{"runtime.", "runtime/", "internal/", "sync.", "iter.", "testing."}

// accessor is in the name of a function that commopt has added to the user's package.
const accessor = ".Commopt_"

// libraryFolder is where the runtime was compiled. One of its closures takes
// the name of a user's function when its maker is inlined there.
var libraryFolder = func() string {
	_, file, _, _ := runtime.Caller(0)
	return strings.TrimSuffix(file, "internal/callsite/callsite.go")
}()

func (f Frame) isUsers() bool {
	if strings.HasPrefix(f.Function, Library) || strings.HasPrefix(f.Position, libraryFolder) {
		return strings.Contains(f.Position, "_test.go:")
	}
	if strings.Contains(f.Function, accessor) {
		return false
	}
	for _, prefix := range plumbing {
		if strings.HasPrefix(f.Function, prefix) {
			return false
		}
	}
	return true
}

// shortName turns "path/comm.(*Request).Wait" into "Wait", and "path/comm.Send[...]" into "Send".
func shortName(function string) string {
	function = strings.ReplaceAll(function, "[...]", "")
	return function[strings.LastIndexByte(function, '.')+1:]
}

// OfBody returns the file and the line of a block's body. Its address would not do, since inlining copies a function literal.
func OfBody(pc uintptr) string {
	f := runtime.FuncForPC(pc)
	if f == nil {
		return "a nil body"
	}
	file, line := f.FileLine(pc)
	return fmt.Sprintf("%s:%d", file, line)
}
