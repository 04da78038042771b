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
//	/src/main.go[main.at@main.go:17]/../main.go
//
// The path still names the file, and debuggers and pprof shorten it. But through a //line directive it
// reaches the binary's table of lines, where package inlined reads it. So no instruction is spent on it.
func (c *InlinedCall) Within(pos token.Position, pkg string) token.Position {
	if c == nil || !filepath.IsAbs(pos.Filename) {
		return pos
	}
	dir, name := filepath.Split(pos.Filename)
	for ; c != nil; c = c.Outer {
		// A path between modules would say where they were built, which -trimpath has to hide.
		callers, file := filepath.Split(AsWritten(c.Pos).Filename)
		way, _ := filepath.Rel(dir, callers)
		if byImports, _ := filepath.Rel(pkg, c.Package); way != byImports {
			file = c.Package + "/" + file
		} else if way != "." {
			file = "./" + filepath.ToSlash(way) + "/" + file
		}
		pos.Filename += "[" + c.Function + "@" + strings.ReplaceAll(file, "/", "|") + ":" + strconv.Itoa(c.Pos.Line) + "]"
	}
	pos.Filename += wayBack + name
	return pos
}

const wayBack = "/../"

// AsWritten returns a position without the calls that [InlinedCall.Within] has added.
func AsWritten(pos token.Position) token.Position {
	if strings.Contains(pos.Filename, "]"+wayBack) {
		pos.Filename = filepath.Clean(pos.Filename)
	}
	return pos
}

// NoWayBack returns a position whose path ends with the calls, and so keeps them when it is shortened. It names no file then.
func NoWayBack(pos token.Position) token.Position {
	if end := strings.LastIndex(pos.Filename, "]"+wayBack); end >= 0 {
		pos.Filename = pos.Filename[:end+1]
	}
	return pos
}
