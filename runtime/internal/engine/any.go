package engine

// Any reports on every rank whether mine is true on any. Each round doubles the
// ranks that one has heard from, and hearing from some twice does no harm.
func (w *World) Any(what string, mine bool) bool {
	w.collective(what, 0)
	var heard [1]bool
	for distance := 1; distance < w.size; distance *= 2 {
		sendValues(w, (w.rank+distance)%w.size, []bool{mine})
		receiveValues(w, (w.rank-distance+w.size)%w.size, heard[:])
		mine = mine || heard[0]
	}
	return mine
}
