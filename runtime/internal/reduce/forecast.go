package reduce

import "github.com/commopt/commopt/runtime/internal/digest"

// A forecast says whether the last Put before a Take has been made. It goes by what happened the last
// time that the same blocks had put since a Take, so it sees through helpers, branches and tests in every
// tenth step, and is the same on all ranks. A wrong one costs a round of messages.
type forecast struct {
	puts   digest.Digest // the blocks that may have put, since the last Take
	passed bool          // one that puts nothing has followed them
	early  bool          // that was so at the last Take
	taken  map[digest.Digest]bool
}

// mostForecasts are remembered.
const mostForecasts = 1024

func (f *forecast) put(site digest.Digest) {
	if f.passed {
		delete(f.taken, f.puts)
	}
	f.puts, f.passed = f.puts.With(uint64(site)), false
}

// pass notes a block that puts nothing, and reports whether a Take is likely to be next.
func (f *forecast) pass() bool {
	f.passed = true
	return f.taken[f.puts]
}

func (f *forecast) take() {
	if f.passed && !f.taken[f.puts] {
		if f.taken == nil || len(f.taken) == mostForecasts {
			f.taken = make(map[digest.Digest]bool)
		}
		f.taken[f.puts] = true
	}
	f.puts, f.passed, f.early = 0, false, f.passed || f.early && f.puts == 0
}
