package layout

// A Crossing is some of a place's indices that a shift takes to one place of another axis: N in a
// row, and as many again in each further lap. From and To are the first's local indices.
type Crossing struct{ Place, From, To, N, Laps int }

// DealsLike reports whether a shift between two axes repeats itself from lap to lap.
func (a Axis) DealsLike(b Axis) bool {
	return a.Cycle == b.Cycle && (a.Cycle == 0 || a.Ranks == b.Ranks)
}

// Cross returns where a shift takes p's indices in lo..hi-1, all of which it leaves in the range of an axis that is dealt alike.
func (a Axis) Cross(p, lo, hi, shift int, to Axis) (all []Crossing) {
	for from, last := a.Below(p, lo), a.Below(p, hi); from < last; {
		laps, end := 1, last
		if a.Cycle > 0 && last-from >= a.Cycle {
			laps, end = (last-from)/a.Cycle, from+a.Cycle
		}
		for at := from; at < end; at += all[len(all)-1].N {
			index := a.Global(p, at) + shift
			c := Crossing{From: at, Laps: laps}
			if c.Place, c.To = to.Locate(index); a.Cycle > 0 {
				c.N = min(end-at, a.Cycle-at%a.Cycle, a.Cycle-c.To%a.Cycle)
			} else {
				c.N = min(end-at, to.Before(c.Place+1)-index)
			}
			all = append(all, c)
		}
		from += (end - from) * laps
	}
	return all
}
