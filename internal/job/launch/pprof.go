package launch

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/commopt/commopt/internal/atomicfile"
	"github.com/commopt/commopt/internal/job/control"
)

// A profileFile is what -cpuprofile or -memprofile asks for.
type profileFile struct {
	flag, path string
	of         func(control.Samples) []byte
	attribute  func(*profile.Profile)
}

func (o *Options) profileFiles() []profileFile {
	return slices.DeleteFunc([]profileFile{
		{"-cpuprofile", o.cpuProfile, func(s control.Samples) []byte { return s.CPU }, foldInlined},
		{"-memprofile", o.memProfile, func(s control.Samples) []byte { return s.Memory }, chargeCallers},
	}, func(f profileFile) bool { return f.path == "" })
}

// checkProfiles reports, before a job runs, why they could not be written after it.
func (o *Options) checkProfiles() error {
	others := []profileFile{{flag: "-stats", path: o.StatsFile}, {flag: "-trace", path: o.TraceFile}}
	for _, f := range o.profileFiles() {
		if err := atomicfile.Check(f.path); err != nil {
			return fmt.Errorf("%s: %w", f.flag, err)
		}
		for _, other := range others {
			if other.path != "" && atomicfile.Same(other.path, f.path) {
				return fmt.Errorf("%s and %s both name %s", other.flag, f.flag, f.path)
			}
		}
		others = append(others, f)
	}
	return nil
}

// writeProfiles takes nil for a job that has not ended well.
func (o *Options) writeProfiles(byRank []control.Samples, stderr io.Writer) error {
	var errs []error
	for _, f := range o.profileFiles() {
		if byRank == nil {
			_, _ = fmt.Fprintf(stderr, "commopt: %s: %s is not written: the ranks send their profiles when par.Main or comm.Main ends well\n", f.flag, f.path)
		} else if err := f.write(byRank); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", f.flag, err))
		}
	}
	if rank := slices.IndexFunc(byRank, func(s control.Samples) bool { return s.CutShort }); rank >= 0 {
		_, _ = fmt.Fprintf(stderr, "commopt: -cpuprofile: rank %d called pprof.StopCPUProfile, so %s lacks what it did after that; "+
			"remove the program's own profiling\n", rank, o.cpuProfile)
	}
	return errors.Join(errs...)
}

func (f profileFile) write(byRank []control.Samples) error {
	all := make([]*profile.Profile, len(byRank))
	var longest int64
	for rank, samples := range byRank {
		if f.of(samples) == nil {
			return fmt.Errorf("rank %d took no profile: its runtime is older than this commopt", rank)
		}
		p, err := profile.ParseData(f.of(samples))
		if err != nil {
			return fmt.Errorf("rank %d: %w", rank, err)
		}
		nameFiles(p)
		restoreCallers(p, samples.Origins)
		p.RemoveLabel("commopt") // by which the runtime knows a rank's goroutines
		// pprof takes the 1 of -tagfocus rank=1 for a number, and loses a 0 that has no unit.
		p.SetNumLabel("rank", []int64{int64(rank)}, []string{"unit"})
		all[rank], longest = p, max(longest, p.DurationNanos)
	}
	merged, err := profile.Merge(all)
	if err != nil {
		return err
	}
	f.attribute(merged)
	startAtFirstLine(merged)
	merged.DurationNanos = longest // Merge adds them up, but the ranks ran side by side
	return atomicfile.Write(f.path, func(out *bufio.Writer) error { return merged.Write(out) })
}
