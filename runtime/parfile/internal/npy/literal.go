package npy

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// maxNesting is how deep records may lie within records. Each takes two brackets.
const maxNesting = 16

var (
	errSyntax  = errors.New("not a Python literal")
	errTooDeep = fmt.Errorf("the header's records are nested more than %d deep", maxNesting)
)

// A literal is a value as Python writes it.
type literal struct {
	kind   byte      // its opening bracket, ' for a string, or w for a word or a number
	source string    // all of it
	text   string    // of a string
	items  []literal // within brackets; a dictionary's keys and values alternate
}

func parseLiteral(source string) (literal, error) {
	l, rest, err := cutLiteral(source, 0)
	if err == nil && rest != "" {
		err = errSyntax
	}
	return l, err
}

var (
	closers = map[byte]string{'(': ")", '[': "]", '{': "}"}
	bare    = regexp.MustCompile(`^[-+.\w]+`)
)

func skipSpace(s string) string { return strings.TrimLeft(s, " \t\r\n") }

// cutLiteral returns the first literal in s, and what follows it and any spaces.
func cutLiteral(s string, depth int) (l literal, rest string, err error) {
	switch s = skipSpace(s); {
	case s == "":
		return l, "", errSyntax
	case closers[s[0]] != "":
		l.kind = s[0]
		l.items, rest, err = cutItems(s, depth+1)
	case s[0] == '\'' || s[0] == '"':
		l.kind = '\''
		l.text, rest, err = cutString(s)
	case strings.HasPrefix(s, "u'"): // Python 2's
		return cutLiteral(s[1:], depth)
	default:
		if l.kind, rest = 'w', s[len(bare.FindString(s)):]; len(rest) == len(s) {
			err = errSyntax
		}
	}
	l.source = s[:len(s)-len(rest)]
	return l, skipSpace(rest), err
}

func cutItems(s string, depth int) (items []literal, rest string, err error) {
	if depth > 2*maxNesting+2 { // with the dictionary, and the last field's shape
		return nil, "", errTooDeep
	}
	closer := closers[s[0]]
	for rest = skipSpace(s[1:]); !strings.HasPrefix(rest, closer); {
		var item literal
		if item, rest, err = cutLiteral(rest, depth); err != nil {
			return nil, "", err
		}
		separator := ","
		if items = append(items, item); s[0] == '{' && len(items)%2 == 1 {
			separator = ":"
		}
		if after, ok := strings.CutPrefix(rest, separator); ok {
			rest = skipSpace(after)
		} else if !strings.HasPrefix(rest, closer) {
			return nil, "", errSyntax
		}
	}
	return items, rest[1:], nil
}

// cutString relies on Go's escapes being those that Python writes, except that \xe9 is a letter.
func cutString(s string) (text, rest string, err error) {
	var letters []rune
	for rest = s[1:]; !strings.HasPrefix(rest, s[:1]); {
		var letter rune
		if letter, _, rest, err = strconv.UnquoteChar(rest, s[0]); err != nil {
			return "", "", errSyntax
		}
		letters = append(letters, letter)
	}
	return string(letters), rest[1:], nil
}

// quote writes a string for Python, in ASCII.
func quote(text string) string {
	quoted := strconv.QuoteToASCII(text)
	if strings.ContainsAny(text, `'"`) {
		return quoted
	}
	return "'" + quoted[1:len(quoted)-1] + "'"
}
