package trace

import (
	"strings"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// A callee is a function whose code is not followed, and its row of the table.
type callee struct {
	knowledge.Func
	path   string // empty for a method of an interface
	member string // such as Buffer.Write
	name   string // as a diagnostic gives it
}

func newCallee(path, member string) callee {
	f := callee{Func: knowledge.Lookup(path, member), path: path, member: member}
	if f.name = f.lastName(); path != knowledge.Par {
		f.name = strings.TrimPrefix(path[strings.LastIndexByte(path, '/')+1:]+"."+member, ".")
	}
	if f.Is(knowledge.Runtime) {
		return f
	}
	// A guess is mostly a reason to stay silent. That data leaves the job is not, so it is guessed of interfaces alone.
	guess := knowledge.Guess(f.lastName()).Facts
	if path != "" {
		guess &^= knowledge.Emits | knowledge.ReadOnly
	}
	f.Facts |= guess
	return f
}

func (f callee) lastName() string { return f.member[strings.LastIndexByte(f.member, '.')+1:] }

// isAccess is true of what is a thread's own affair in a block, and collective outside.
func (f callee) isAccess() bool { return f.Role == knowledge.Read || f.Role == knowledge.Update }

// isCollective is true of what belongs outside blocks, and does not start one.
func (f callee) isCollective() bool {
	return f.Role == knowledge.Collective || f.Role == knowledge.Create
}

// takesOperation is true of what combines values by its last argument, in an order that depends on the ranks.
func (f callee) takesOperation() bool { return f.name == "NewReducer" || f.name == "NewTable" }

// isForThreads is true of what belongs in blocks alone.
func (f callee) isForThreads() bool {
	return f.Role == knowledge.Sync || f.Role == knowledge.Put || f.Role == knowledge.Borrow || f.Role == knowledge.Fail
}
