package rewrite

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dave/dst"
)

// placeholders stand in a syntax tree for text, until the tree has been printed.
type placeholders struct {
	nonce string // occurs nowhere in the user's file
	texts []string
}

func (p *placeholders) placeholder(text string) *dst.Ident {
	p.texts = append(p.texts, text)
	return dst.NewIdent(fmt.Sprintf("%s_%d_", p.nonce, len(p.texts)-1))
}

func (p *placeholders) fill(printed string) string {
	var b strings.Builder
	for k, part := range strings.Split(printed, p.nonce+"_") {
		if number, rest, _ := strings.Cut(part, "_"); k > 0 {
			n, _ := strconv.Atoi(number)
			part = p.texts[n] + rest
		}
		b.WriteString(part)
	}
	return b.String()
}
