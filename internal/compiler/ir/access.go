package ir

import (
	"go/token"
	"go/types"
)

// An Op is a method of distributed data, named as in package par.
type Op string

// The accesses.
const (
	Get    Op = "Get"
	Row    Op = "Row"
	RowLen Op = "RowLen"
	Set    Op = "Set"
	SetRow Op = "SetRow"
	Append Op = "Append"
	Add    Op = "Add"
	Min    Op = "Min"
	Max    Op = "Max"
)

// IsRead reports whether op returns an element.
func (op Op) IsRead() bool { return op == Get || op == Row || op == RowLen }

// A Route is how compiled code reaches an element.
type Route uint8

// The routes.
const (
	Logged   Route = iota // an update through the array's own methods
	Own                   // a view of the elements at the threads' own indices, or of their Regions
	Closed                // a halo, which the owners push
	Streamed              // the next of the values that an inspector asked for
	Awaited               // the array's own Get, once a worklist has fetched the element
	InRows                // in a wavefront, the rows that the rank holds meanwhile
)

// An Access is one read or update in the code.
type Access struct {
	Op      Op
	Dims    int        // 0 for an update through a par.Elem of unknown origin
	Element types.Type // of the array, or of a row
	Package string     // what par is called at the block, if Op is a function of it
	Pos     token.Position

	// Component is what the numbers in a vector are called, if this is an Add of one.
	Component string
	// Table is the user's name of the Get that this stands for, if it reads the bucket of a table.
	Table string

	Array    *Array // nil if it is known only when the thread gets here
	Route    Route
	Transfer *Transfer
	Ordinal  int  // among the transfer's reads
	Seen     bool // a read that must look for the thread's own updates,
	InView   bool // which are not in the log, but in its own element or its Region
	Region   *Region
	Aliases  []*Array // that may be its array, and whose own element the thread may have updated before this read

	// Checked says that only threads under some condition get here, so that the
	// array may be nil, or smaller than the domain.
	Checked bool

	Colour  *Colour // of the threads that get here, if they have one
	Forms   []*Form // of the indices, if all have one
	Offsets []*Expr // if every index is the thread's own plus a shared number; nil for 0
}

// A Region is elements of an array that only one thread updates, such as its row, column or tile.
type Region struct {
	Keys    []*Form   // for each axis, a sum of multiples of the thread's indices and a shared number
	Wide    []bool    // the axes on which it has more than the key
	Offsets [][]*Form // from the keys, of its accesses
}

// Adjacent reports whether a region is one element of a row, and the next thread, of so many indices, has the next.
func (r *Region) Adjacent(dims int) bool { return !r.Wide[len(r.Wide)-1] && Adjacent(r.Keys, dims) }

// OfMember reports whether the access is to a member of a slice of arrays.
func (a *Access) OfMember() bool { return a.Array != nil && a.Array.Members }

// IsLists reports whether the access is to a Lists.
func (a *Access) IsLists() bool {
	return a.Op == Row || a.Op == RowLen || a.Op == SetRow || a.Op == Append
}

// ReadsLengths reports whether the access takes the lengths of a Lists in place of its rows.
// The threads' own rows are at hand anyway.
func (a *Access) ReadsLengths() bool { return a.Op == RowLen && a.Route != Own }

// Indices returns the index operands of a Touch.
func (e *Expr) Indices() []*Expr { return e.Args[1 : 1+e.AsAccess().Dims] }

// Evaluated returns the operands that a thread computes, unless an inspector has given up.
// It needs no array and no index for its own element, or for one that was asked for.
func (e *Expr) Evaluated() []*Expr {
	if a := e.AsAccess(); a != nil && !a.Seen && (a.Route == Own && a.Region == nil || a.Route == Streamed) {
		if a.OfMember() {
			return append(e.Args[:1:1], e.Args[1+a.Dims:]...)
		}
		return e.Args[1+a.Dims:]
	}
	return e.Args
}

// An Array is an array or Lists that is the same for all of a block's threads.
type Array struct {
	Expr    *Expr  // an Outer or a shared variable
	Name    string // as the user would write it
	Origin  *Expr  // in terms of the block's surroundings
	Lists   bool
	Members bool // Expr is a slice of arrays, and the first operand of each access is an Index of it
	Dims    int
	Element types.Type
}

// Takes returns the test for a statement with an access that takes a route.
func Takes(route Route) func(*Stmt) bool {
	return func(s *Stmt) bool {
		return s.HasExpr(func(e *Expr) bool { return e.Kind == Touch && e.AsAccess().Route == route })
	}
}
