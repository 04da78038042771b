package plain

// A Plan transforms slices, and keeps its buffers between calls.
type Plan struct {
	twiddles, work []float64
	Seen           float64
}

func NewPlan(n int) *Plan { return &Plan{twiddles: make([]float64, n)} }

func (p *Plan) Transform(x []float64) {
	if cap(p.work) < len(x) {
		p.work = make([]float64, len(x))
	}
	p.work = p.work[:len(x)]
	from, to := x, p.work
	for half := len(x) / 2; half > 0; half /= 2 {
		for k := range half {
			to[2*k] = from[k] + from[k+half]
			to[2*k+1] = from[k] - from[k+half]
			to[2*k+1] *= p.twiddles[k]
		}
		from, to = to, from
	}
	copy(x, from)
}

func (p *Plan) Smooth(x []float64) {
	p.work = append(p.work[:0], x...)
	for k := 1; k < len(x); k++ {
		p.work[k] += p.work[k-1]
	}
	p.work[0] = 0
	copy(x, p.work)
}

// Scale has its factors in the second half of work.
func Scale(x, work []float64) {
	_ = work[2*len(x)-1]
	for k, factor := range work[len(x):] {
		work[k] = x[k] * factor
	}
	copy(x, work)
}

func (p *Plan) Tally(x []float64) { p.Seen += x[0] }

func Before(j int) int { return j - 1 }

func Score(a, b int) int { return a ^ b }
