package profile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/control/traffic"
)

// maxFileBytes holds every pair of 1,500 ranks, and stops an endless file.
const maxFileBytes = 256 << 20

// Read reads a statistics file, and checks that its parts agree with each other.
func Read(path string) (*Job, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	job, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return job, nil
}

func parse(text []byte) (*Job, error) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	switch head := text[:min(len(text), 64)]; {
	case bytes.Contains(head, []byte(`"traceEvents"`)):
		return nil, errors.New("this is a trace, for Perfetto; a report is made from the file that -stats writes")
	case len(text) > maxFileBytes:
		return nil, fmt.Errorf("larger than %d MiB", maxFileBytes>>20)
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New("the file is empty")
	case bytes.HasPrefix(head, []byte{0x1f, 0x8b}):
		return nil, errors.New("the file is compressed; gunzip it first")
	case bytes.Contains(head, []byte{0}):
		return nil, errors.New("the file is not UTF-8 text; if it was saved as UTF-16, save it as UTF-8")
	}
	// A later format may give a field another type, so its number is read first.
	var header struct{ Format, Ranks *int }
	job := new(Job)
	if err := json.Unmarshal(text, &header); err != nil {
		return nil, explainJSON(err, text)
	}
	switch {
	case header.Ranks == nil:
		return nil, errors.New(`not a file written by -stats: it has no "ranks"`)
	case header.Format == nil:
		return nil, errors.New(`it has counts but no "format" and no times; run the program again with -stats`)
	case *header.Format != Format:
		return nil, fmt.Errorf("it has format %d, and this commopt reads format %d; use the commopt that ran the job", *header.Format, Format)
	}
	if err := json.Unmarshal(text, job); err != nil {
		return nil, explainJSON(err, text)
	}
	if err := job.check(); err != nil {
		return nil, fmt.Errorf("the file is damaged: %w", err)
	}
	return job, nil
}

func explainJSON(err error, text []byte) error {
	lineAt := func(offset int64) int { return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.Contains(syntax.Error(), "unexpected end") {
			return fmt.Errorf("line %d: the file is cut short", lineAt(syntax.Offset))
		}
		return fmt.Errorf("line %d: not the JSON that -stats writes: %w", lineAt(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return fmt.Errorf("not a file written by -stats: it holds a JSON %s", wrong.Value)
		}
		field := strings.ToLower(wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:])
		return fmt.Errorf("line %d: %q cannot be a JSON %s", lineAt(wrong.Offset), field, wrong.Value)
	}
	return fmt.Errorf("the file is damaged: %w", err)
}

func (j *Job) check() error {
	switch {
	case j.Ranks < 1 || j.Ranks > settings.MaxRanks:
		return fmt.Errorf("a job cannot have %d ranks", j.Ranks)
	case len(j.Times) != j.Ranks:
		return fmt.Errorf(`it has "times" for %d ranks of %d`, len(j.Times), j.Ranks)
	case j.Arcs == nil || j.Pairs == nil || j.Lines == nil || j.Sources == nil:
		return errors.New(`it lacks one of "arcs", "pairs", "lines" and "sources"`)
	case min(j.Messages, j.Bytes, j.Barriers, j.Fences, j.Parks, j.Fallbacks, j.Rebuilt, j.Logged) < 0:
		return errors.New("a count is negative")
	}
	if err := new(settings.Mode).Set(j.Mode); err != nil {
		return fmt.Errorf(`"mode" is %q: %w`, j.Mode, err)
	}
	for rank, t := range j.Times {
		if !plausible(t.Total, t.Wait) || t.Wait > t.Total {
			return fmt.Errorf("rank %d cannot have waited %v of %v", rank, t.Wait, t.Total)
		}
	}
	for _, check := range []func() error{j.checkPairs, j.checkArcs, j.checkLines} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func plausible(durations ...time.Duration) bool {
	const longest = 100 * 365 * 24 * time.Hour
	return len(durations) == 0 || slices.Min(durations) >= 0 && slices.Max(durations) <= longest
}

// A budget is the traffic that the parts of a job have yet to account for.
type budget struct{ messages, bytes int64 }

func (b *budget) take(messages, bytes int64) bool {
	if min(messages, bytes) < 0 || messages > b.messages || bytes > b.bytes {
		return false
	}
	b.messages, b.bytes = b.messages-messages, b.bytes-bytes
	return true
}

func (j *Job) checkPairs() error {
	left := budget{j.Messages, j.Bytes}
	errSum := errors.New(`the "pairs" do not add up to the job's messages and bytes`)
	for k, p := range j.Pairs {
		if min(p.From, p.To) < 0 || max(p.From, p.To) >= j.Ranks {
			return fmt.Errorf("pair %d is from rank %d to rank %d, in a job of %d ranks", k+1, p.From, p.To, j.Ranks)
		}
		if !left.take(p.Messages, p.Bytes) {
			return errSum
		}
	}
	if left != (budget{}) {
		return errSum
	}
	return nil
}

func (j *Job) checkArcs() error {
	left, seen := budget{j.Messages, j.Bytes}, make(map[traffic.ArcTraffic]bool)
	for _, a := range j.Arcs {
		name := traffic.ArcTraffic{Package: a.Package, Tag: a.Tag}
		if seen[name] {
			return fmt.Errorf("arc %d of %q is listed twice", a.Tag, a.Package)
		}
		if seen[name] = true; a.Package == "" || a.Wait < 0 || !left.take(a.Messages, a.Bytes) {
			return fmt.Errorf("arc %d of %q has counts that do not fit the job's", a.Tag, a.Package)
		}
	}
	return nil
}

func (j *Job) checkLines() error {
	left, seen := budget{j.Messages, j.Bytes}, make(map[Place]bool)
	for _, l := range j.Lines {
		var fault string
		switch {
		case l.File == "" || l.Line < 0 || l.Call == "":
			fault = "is no place in a program"
		case seen[l.Place]:
			fault = "is listed twice"
		case len(l.Compute) != j.Ranks || len(l.Wait) != j.Ranks || l.Runtime != nil && len(l.Runtime) != j.Ranks:
			fault = "lacks a time for each rank"
		case !plausible(l.Compute...) || !plausible(l.Wait...) || slices.ContainsFunc(slices.Collect(maps.Values(l.Causes)), isNegative):
			fault = "has an impossible time"
		case l.Runtime != nil && !slices.EqualFunc(l.Runtime, l.Compute, func(part, whole time.Duration) bool { return 0 <= part && part <= whole }):
			fault = "has a time in the runtime that does not fit its computing"
		case min(l.Compiled, l.Batched, l.Rebuilt, l.Logged) < 0 || !left.take(l.Messages, l.Bytes):
			fault = "has counts that do not fit the job's"
		}
		if seen[l.Place] = true; fault != "" {
			return fmt.Errorf("line %d of %q %s", l.Line, l.File, fault)
		}
	}
	return nil
}

func isNegative(d time.Duration) bool { return d < 0 }
