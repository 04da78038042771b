package ir

import "strings"

// Effects is what evaluating something may do.
type Effects uint16

// The effects.
const (
	Reads      Effects = 1 << iota // memory, other than what Varies covers
	Varies                         // reads slices or maps, or the rank, which may differ between ranks
	Writes                         // memory, or has any other side effect or unrepeatable result
	Panics                         //
	Raises                         // has a call of panic
	Loops                          // may not end, or may take any amount of memory
	Puts                           // into a reducer
	Borrows                        // scratch memory
	Gets                           // reads distributed data
	Updates                        // distributed data
	Syncs                          //
	Collective                     // makes a call that only belongs outside blocks
	Messages                       // calls package comm
	Unknown                        // calls code that is not in view and may use par

	// Touches is the effects that must be inlined to be compiled.
	Touches = Gets | Updates | Syncs
	// Impure is the effects that must happen exactly once.
	Impure = Writes | Puts | Updates | Syncs | Collective | Messages | Unknown
)

var effectNames = []string{
	"reads", "varies", "writes", "panics", "raises", "loops", "puts", "borrows", "gets", "updates", "syncs", "collective", "messages", "unknown",
}

// String lists the effects in a set.
func (e Effects) String() string {
	var names []string
	for bit, name := range effectNames {
		if e&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, ", ")
}
