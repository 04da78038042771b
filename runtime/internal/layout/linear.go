package layout

// A loop nest has the three axes of its threads, and then a counter for each axis of an array.
const (
	Counters  = 3 // the dimension of the first counter
	nestDepth = 6
)

// An Extent is the number of trips in each dimension of a nest, or a point of the nest.
type Extent [nestDepth]int

// Once is the extent of a single trip.
var Once = Extent{1, 1, 1, 1, 1, 1}

// A Linear is a number that moves by a constant step in each dimension of a nest.
type Linear struct {
	First int
	Step  Extent
}

// Add adds a multiple of another to v.
func (v *Linear) Add(other *Linear, times int) {
	v.First += other.First * times
	for dim := range v.Step {
		v.Step[dim] += other.Step[dim] * times
	}
}

// At returns the value at a point.
func (v *Linear) At(point *Extent) int {
	value := v.First
	for dim, step := range &v.Step {
		value += step * point[dim]
	}
	return value
}

// Size returns the largest magnitude of v's start and steps.
func (v *Linear) Size() int {
	size := max(v.First, -v.First)
	for _, step := range &v.Step {
		size = max(size, step, -step)
	}
	return size
}

// Keep shrinks e until v stays in lo..hi, where it starts. The outer dimensions give way first.
func (e *Extent) Keep(v *Linear, lo, hi int) {
	room := [2]int{hi - v.First, v.First - lo}
	for dim := nestDepth - 1; dim >= 0; dim-- {
		step, side := v.Step[dim], 0
		if step == 0 || e[dim] == 1 {
			continue
		} else if step < 0 {
			step, side = -step, 1
		}
		if step == 1 {
			e[dim] = min(e[dim], room[side]+1)
		} else {
			e[dim] = min(e[dim], room[side]/step+1)
		}
		room[side] -= (e[dim] - 1) * step
	}
}

// Cover divides e into boxes. Fit is given a corner and all that lies beyond it, and shrinks that to the box which it takes.
func (e Extent) Cover(corner Extent, fit func(corner Extent, box *Extent)) {
	for more := true; more; {
		box := e
		fit(corner, &box)
		more = false
		outermost := 0
		for outermost < nestDepth && box[outermost] == e[outermost] {
			outermost++
		}
		// What lies beside the box is covered first, so that a long row of boxes does not deepen the stack.
		for dim := nestDepth - 1; dim >= outermost; dim-- {
			if box[dim] == e[dim] {
				continue
			}
			rest, from := e, corner
			copy(rest[:dim], box[:dim])
			rest[dim] -= box[dim]
			from[dim] += box[dim]
			if more = dim == outermost; more {
				e, corner = rest, from
			} else {
				rest.Cover(from, fit)
			}
		}
	}
}

// Follow replaces an index that is in range by its local index at the place which it returns,
// and shrinks e until that is linear.
func (a *Axis) Follow(v *Linear, e *Extent) (place int) {
	place, local := a.Locate(v.First)
	if a.Cycle == 0 {
		v.First = local
		e.Keep(v, 0, a.Before(place+1)-a.Before(place)-1)
		return place
	}
	e.Keep(v, 0, a.N-1)
	inBlock := Linear{First: local % a.Cycle}
	for dim, step := range &v.Step {
		if step%(a.Cycle*a.Ranks) == 0 {
			v.Step[dim] /= a.Ranks
		} else {
			inBlock.Step[dim] = step
		}
	}
	e.Keep(&inBlock, 0, a.Cycle-1)
	v.First = local
	return place
}

// Values returns the shortest stride that has all of v's values in a nest.
func (e *Extent) Values(v *Linear) Stride {
	lo, hi, step := v.First, v.First, 0
	for dim, n := range e {
		if n > 1 {
			lo, hi = lo+min(v.Step[dim], 0)*(n-1), hi+max(v.Step[dim], 0)*(n-1)
			step = GCD(step, max(v.Step[dim], -v.Step[dim]))
		}
	}
	step = max(step, 1)
	return Stride{lo, step, (hi-lo)/step + 1}
}

// GCD returns the greatest common divisor of two numbers that are not negative.
func GCD(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
