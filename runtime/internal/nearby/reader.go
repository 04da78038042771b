package nearby

// A Reader is an arc that reads arrays at irregular indices. Moving an array costs more than some
// gathers, so an arc that keeps meeting new arrays goes back to messages. It reads all its arrays
// in one way, since its schedules suit only one. All ranks count the same.
type Reader struct {
	moves, uses int // since it last began to read in place
	pauses      int
	paused      bool
}

const (
	// An arc may move so many young arrays, and one more for each lifetime of its uses.
	freeMoves = 3
	// An array is young until it has been read so often.
	lifetime = 8
)

// InPlace counts a use of an array, and reports whether that is to be in place. The caller
// then shares the array, if that is yet to be done, which it may do only if it is movable.
func (r *Reader) InPlace(a *Array, movable bool) bool {
	if a.uses++; r.paused && a.uses>>r.pauses >= lifetime {
		*r = Reader{pauses: r.pauses}
	}
	if r.uses++; !r.paused && !a.Shared() {
		if a.uses < lifetime {
			r.moves++
		}
		if !movable || r.moves > freeMoves+r.uses/lifetime {
			r.paused, r.pauses = true, r.pauses+1
		}
	}
	return !r.paused
}
