package parfile

import (
	"fmt"
	"slices"

	"github.com/commopt/commopt/runtime/parfile/internal/edgelist"
	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// An Option says what an edge list or a table leaves in doubt. All ranks pass the same.
//
// A column is given by its name in the header, in any case and with any punctuation, or by its number from "1".
type Option func(*choices)

type choices struct {
	edgelist.Choice
	columns []string
}

// WithEndpoints chooses the columns that an edge goes from and to. Two empty strings leave that to the file.
func WithEndpoints(from, to string) Option { return func(c *choices) { c.From, c.To = from, to } }

// WithWeight chooses the column of an edge's weight, or its key in NetworkX's dicts. With "none",
// every edge weighs 1. The empty string leaves it to the file.
func WithWeight(column string) Option { return func(c *choices) { c.Weight = column } }

// WithNames says whether vertices have names, so that "7" and "007" differ, or are all numbers.
func WithNames(named bool) Option { return func(c *choices) { c.Names = answer(named) } }

// WithColumns gives a table's column for each field of an element, in order. Any further fields
// are left zero by [ReadTable], and left out by [WriteTable].
func WithColumns(columns ...string) Option { return func(c *choices) { c.columns = columns } }

// WithHeader says whether the first line with as many cells as the others is a header.
func WithHeader(header bool) Option { return func(c *choices) { c.Header = answer(header) } }

// WithComments says whether every line that starts with #, % or // is a comment, or none is.
func WithComments(comments bool) Option { return func(c *choices) { c.Comments = answer(comments) } }

// WithSeparator gives what stands between cells: '\t', ',', ';', '|', or ' ' for any run of spaces and tabs.
func WithSeparator(separator byte) Option {
	if !slices.Contains(text.Separators, separator) {
		panic(fmt.Sprintf(`parfile.WithSeparator: %q is not one of '\t', ',', ';', '|' and ' '`, separator))
	}
	return func(c *choices) { c.Separator = separator }
}

func answer(yes bool) text.Answer {
	if yes {
		return text.Yes
	}
	return text.No
}

func choicesOf(options []Option) (c choices) {
	for _, option := range options {
		option(&c)
	}
	return c
}

// describe names a call, so that ranks which pass other options are found to disagree.
func (c choices) describe(call string) string {
	if c.Choice == (edgelist.Choice{}) && c.columns == nil {
		return call
	}
	return fmt.Sprintf("%s with %v %q", call, c.Choice, c.columns)
}
