package sweep

// A ramp has a number for each thread of a run: so much for each row past the first, and so much for each column.
type ramp struct {
	columns, perRow, perColumn int
	values                     []int
}

// Ramp returns one for the current run. Its number tells it from the others of the loop, so
// that it is worked out only when the runs change their shape.
func (s *Sweep) Ramp(number, perRow, perColumn int) []int {
	for len(s.ramps) <= number {
		s.ramps = append(s.ramps, ramp{})
	}
	r := &s.ramps[number]
	if r.columns != s.Columns || r.perRow != perRow || r.perColumn != perColumn {
		*r = ramp{s.Columns, perRow, perColumn, r.values[:0]}
	}
	for row := len(r.values) / s.Columns; len(r.values) < s.Run.N; row++ {
		for column := range s.Columns {
			r.values = append(r.values, row*perRow+column*perColumn)
		}
	}
	return r.values
}

// RowStep returns how far the indices of adjacent rows are apart.
func (s *Sweep) RowStep() int { return s.rowStep.index }
