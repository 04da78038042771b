package update

// An Op is a kind of update.
type Op int

// The kinds of update. Append is the Set of a list.
const (
	Set Op = iota
	Add
	Min
	Max
	Mixed // several kinds, in an outbox

	Append = Set
	opBits = 2
	ops    = 1 << opBits
)
