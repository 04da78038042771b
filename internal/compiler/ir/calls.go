package ir

import (
	"go/token"
	"path/filepath"
	"strconv"
	"strings"
)

// An InlinedCall is a call whose function has been written out in a block.
type InlinedCall struct {
	Function string
	Pos      token.Position
	Package  string       // that has the call
	Outer    *InlinedCall // that led to it, if any
}

// Within returns a position of a package, with the calls that lead to it as a detour in the path of its file:
//
//	/src/main.at@main.go:17/../main.go
//
// The path still names the file, and debuggers and pprof shorten it. But through a //line directive it
// reaches the binary's table of lines, where the runtime's package callsite reads it. So no instruction is spent on it.
// From Go 1.27 on the compiler shortens it too, and the calls are lost.
func (c *InlinedCall) Within(pos token.Position, pkg string) token.Position {
	if c == nil || !filepath.IsAbs(pos.Filename) {
		return pos
	}
	dir, name := filepath.Split(pos.Filename)
	var detour, back string
	for ; c != nil; c = c.Outer {
		// A path between modules would say where they were built, which -trimpath has to hide.
		callers, file := filepath.Split(AsWritten(c.Pos).Filename)
		way, _ := filepath.Rel(dir, callers)
		if byImports, _ := filepath.Rel(pkg, c.Package); way != byImports {
			file = c.Package + "/" + file
		} else if way != "." {
			file = "./" + filepath.ToSlash(way) + "/" + file
		}
		detour += c.Function + "@" + strings.ReplaceAll(file, "/", "|") + ":" + strconv.Itoa(c.Pos.Line) + "/"
		back += "../"
	}
	pos.Filename = dir + detour + back + name
	return pos
}

// AsWritten returns a position without the calls that [InlinedCall.Within] has added.
func AsWritten(pos token.Position) token.Position {
	if strings.Contains(pos.Filename, "/../") {
		pos.Filename = filepath.Clean(pos.Filename)
	}
	return pos
}
