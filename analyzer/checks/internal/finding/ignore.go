package finding

import (
	"go/ast"
	"go/token"
	"strings"
)

const directive = "//commopt:ignore"

// Silenced reports whether a directive names the check at the end of pos's line,
// or among the directives that stand alone on the lines just above.
func Silenced(fset *token.FileSet, files []*ast.File, check string, pos token.Pos) bool {
	for _, file := range files {
		if pos < file.FileStart || pos > file.FileEnd {
			continue
		}
		lineOf := func(p token.Pos) int { return fset.PositionFor(p, false).Line } // whatever //line says
		named := map[int]string{}
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if words := strings.Fields(comment.Text); len(words) > 1 && words[0] == directive {
					named[lineOf(comment.Pos())] = words[1]
				}
			}
		}
		line := lineOf(pos)
		for named[line] != check {
			if line--; named[line] == "" || hasCode(file, line, lineOf) {
				return false
			}
		}
		return true
	}
	return false
}

// hasCode reports whether some syntax starts or ends on the line.
func hasCode(file *ast.File, line int, lineOf func(token.Pos) int) (found bool) {
	ast.Inspect(file, func(n ast.Node) bool {
		if _, isComment := n.(*ast.CommentGroup); n == nil || isComment || found {
			return false
		}
		first, last := lineOf(n.Pos()), lineOf(n.End())
		found = first == line || last == line
		return first < line && line < last
	})
	return found
}
