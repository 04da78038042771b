package job

import (
	"bytes"
	"errors"
	"runtime"
	"runtime/pprof"
	"sync"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/runtime/internal/callsite"
)

// A sampler takes Go's profiles of this process, for the launcher to merge.
type sampler struct {
	wanted control.Sampling

	mu  sync.Mutex
	cpu []byte // Go writes it only when the profile stops
}

func (s *sampler) start(wanted control.Sampling) error {
	if s.wanted = wanted; wanted.CPU && pprof.StartCPUProfile(s) != nil {
		return errors.New("-cpuprofile: the program has started a CPU profile of its own, and Go takes one at a time; " +
			"remove its call of pprof.StartCPUProfile, or leave out the flag")
	}
	if wanted.CPU {
		callsite.Counting.Store(new(callsite.Census))
	}
	return nil
}

func (s *sampler) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cpu = append(s.cpu, p...)
	return len(p), nil
}

func (s *sampler) written() []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cpu
}

func (s *sampler) stop() (taken control.Samples) {
	if s.wanted.CPU {
		if taken.CutShort = s.written() != nil; !taken.CutShort { // otherwise one that runs is the program's
			pprof.StopCPUProfile()
		}
		taken.CPU = s.written()
		if census := callsite.Counting.Swap(nil); census != nil {
			taken.Origins = census.Origins()
		}
	}
	if s.wanted.Memory {
		runtime.GC() // the profile is that of the last collection
		var out bytes.Buffer
		_ = pprof.Lookup("allocs").WriteTo(&out, 0) // a buffer takes all
		taken.Memory = out.Bytes()
	}
	return taken
}
