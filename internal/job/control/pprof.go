package control

// A Sampling says which of Go's profiles the ranks are to take.
type Sampling struct{ CPU, Memory bool }

// Samples are the profiles of one rank's process, in pprof's format.
type Samples struct {
	CPU, Memory []byte
	CutShort    bool     // the program itself stopped the CPU profile
	Origins     []Origin // of the blocks that were put off
}

// An Origin is some calls that led to a block, which then ran under others.
type Origin struct {
	Function string // of the block's code
	Entry    uint64 // its address, which tells the instances of a generic function apart
	Calls    []Call // from the innermost outwards
	Threads  int64  // of all its runs
}

// A Call is a frame of a stack.
type Call struct {
	Function, File string
	Line           int
}

// Profiles are what a launcher wants of Go's profilers, and what it gets.
type Profiles struct {
	Sampling
	ByRank []Samples // nil until a job has ended well
}

// Collect has the ranks take profiles, unless p is nil. Each rank needs a process of its own. It comes before Run.
func (c *Coordinator) Collect(p *Profiles) { c.profiles = p }

func (c *Coordinator) sampling() Sampling {
	if c.profiles == nil {
		return Sampling{}
	}
	return c.profiles.Sampling
}

func (c *Coordinator) keepSamples(answers []Notice) {
	if c.profiles == nil {
		return
	}
	c.profiles.ByRank = make([]Samples, len(answers))
	for rank, answer := range answers {
		c.profiles.ByRank[rank] = answer.Samples
	}
}
