package update

// An Op is a kind of update.
type Op int

// The kinds of update. Append is the Set of a list.
const (
	Set Op = iota
	Add
	Min
	Max

	Append = Set
	opBits = 2
)
