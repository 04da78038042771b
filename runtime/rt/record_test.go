package rt_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/job/control/profile"
	"github.com/commopt/commopt/internal/job/control/trace"
	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/internal/job"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/par"
)

type event struct {
	Ph, Cat, Name string
	Pid, Tid      int
	Ts, Dur       float64
	Flow          string `json:"bind_id"`
	Out           bool   `json:"flow_out"`
	Args          struct{ Bytes int64 }
}

// Times are rounded down, as Perfetto does.
func (e event) start() int64 { return int64(e.Ts * 1000) }
func (e event) end() int64   { return e.start() + int64(e.Dur*1000) }

// recorded runs a job with -stats and -trace, and checks what must hold of any two such files.
func recorded(t *testing.T, run func() error) (*profile.Job, []event) {
	t.Helper()
	statsFile, traceFile := filepath.Join(t.TempDir(), "stats"), filepath.Join(t.TempDir(), "trace")
	t.Setenv("COMMOPT_STATS", statsFile)
	t.Setenv("COMMOPT_TRACE", traceFile)
	if err := run(); err != nil {
		t.Fatal(err)
	}
	stats, err := profile.Read(statsFile)
	text, readErr := os.ReadFile(traceFile)
	var file struct{ TraceEvents []event }
	if err := errors.Join(err, readErr, json.Unmarshal(text, &file)); err != nil {
		t.Fatal(err)
	}
	events := slices.DeleteFunc(file.TraceEvents, func(e event) bool { return e.Ph != "X" })
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.start(), b.start()) })
	checkNesting(t, events)
	checkTiling(t, stats, events)
	return stats, events
}

// Perfetto drops a slice that overlaps another without lying in it.
func checkNesting(t *testing.T, events []event) {
	open := make(map[int][]event)
	for _, e := range events {
		stack := slices.DeleteFunc(open[e.Tid], func(outer event) bool { return outer.end() <= e.start() })
		if len(stack) > 0 && e.end() > stack[len(stack)-1].end() {
			t.Fatalf("%+v overlaps %+v", e, stack[len(stack)-1])
		}
		open[e.Tid] = append(stack, e)
	}
}

func checkTiling(t *testing.T, stats *profile.Job, events []event) {
	covered := make([]time.Duration, stats.Ranks)
	for _, e := range events {
		if e.Tid == e.Pid && e.Cat != "block" {
			covered[e.Pid-1] += time.Duration(e.end() - e.start())
		}
	}
	for rank, times := range stats.Times {
		if covered[rank] != times.Total {
			t.Errorf("rank %d ran for %v, and its track covers %v", rank, times.Total, covered[rank])
		}
	}
}

func checkMessages(t *testing.T, stats *profile.Job, events []event) {
	var messages, bytes int64
	underWay := make(map[string]event)
	for _, e := range events {
		if e.Out {
			messages, bytes, underWay[e.Flow] = messages+1, bytes+e.Args.Bytes, e
		} else if e.Cat == "message" {
			if sent, ok := underWay[e.Flow]; !ok || sent.Args != e.Args {
				t.Fatalf("%+v was not sent before", e)
			}
			delete(underWay, e.Flow)
		}
	}
	if messages != stats.Messages || bytes != stats.Bytes || len(underWay) > 0 {
		t.Errorf("the trace has %d messages of %d bytes, of which %d never arrive; the job sent %d of %d",
			messages, bytes, len(underWay), stats.Messages, stats.Bytes)
	}
}

// lineOf returns the one line of this file that calls a function.
func lineOf(t *testing.T, stats *profile.Job, call string) profile.Line {
	t.Helper()
	found := slices.DeleteFunc(slices.Clone(stats.Lines), func(l profile.Line) bool { return l.Call != call })
	if len(found) != 1 {
		t.Fatalf("%d lines call %s, of %+v", len(found), call, stats.Lines)
	}
	source, _ := os.ReadFile("record_test.go")
	if l := found[0]; filepath.Base(l.File) != "record_test.go" || !strings.Contains(strings.Split(string(source), "\n")[l.Line-1], call+"(") {
		t.Errorf("%s is not called at %+v", call, l.Place)
	}
	return found[0]
}

func TestBlocksAndCalls(t *testing.T) {
	for _, transport := range []comm.Transport{"auto", comm.TCP, "shm"} {
		stats, events := recorded(t, func() error {
			return par.Run(3, func(w *par.World) error {
				const n = 30
				d := par.Block(w, n)
				a, sum := par.NewArray[int](d), par.NewSum[int](w)
				for range 5 {
					par.For(d, func(i int) { sum.Put(a.Get((i + 1) % n)); a.Set(i, i) })
					sum.Take()
				}
				return nil
			}, comm.WithTransport(transport))
		})
		checkMessages(t, stats, events)
		// Each rank asks its neighbour, and is answered.
		if l := lineOf(t, stats, "For"); l.Batched != 5 || l.Compiled != 0 || l.Messages != 5*3*2 {
			t.Errorf("%s: %+v", transport, l)
		}
		if l := lineOf(t, stats, "Take"); l.Messages != 5*4 {
			t.Errorf("%s: %+v", transport, l)
		}
		for rank, times := range stats.Times {
			var waited time.Duration
			for _, l := range stats.Lines {
				waited += l.Wait[rank]
			}
			if waited != times.Wait {
				t.Errorf("rank %d waited %v, and its lines %v", rank, times.Wait, waited)
			}
		}
	}
}

func TestEveryKindOfBlockIsABlock(t *testing.T) {
	stats, _ := recorded(t, func() error {
		return par.Run(2, func(w *par.World) error {
			l := par.NewLists[int](par.Block(w, 2))
			par.For(l.Domain(), func(i int) { l.Append(i, i) })
			par.For2(par.Block2(w, 2, 2), func(int, int) {})
			par.For3(par.Block3(w, 2, 2, 2), func(int, int, int) {})
			par.ForEach(l, func(int, int) {})
			return nil
		})
	})
	if blocks := slices.DeleteFunc(stats.Lines, func(l profile.Line) bool { return l.Call != profile.Block }); len(blocks) != 4 {
		t.Errorf("the blocks are %+v", blocks)
	}
}

func TestGoroutinesThatWaitTogether(t *testing.T) {
	const goroutines, long = 4, 1 << 20
	for _, transport := range []comm.Transport{"auto", comm.TCP, "shm"} {
		stats, events := recorded(t, func() error {
			return comm.Run(2, func(c *comm.Comm) error {
				var group sync.WaitGroup
				errs := make([]error, goroutines)
				for tag := range goroutines {
					group.Go(func() {
						if data := make([]byte, 1+tag%2*long); c.Rank() == 0 {
							errs[tag] = comm.Ssend(c, data, 1, tag)
						} else {
							_, errs[tag] = comm.Recv(c, data, 0, tag)
						}
					})
				}
				group.Wait()
				return errors.Join(errs...)
			}, comm.WithTransport(transport))
		})
		checkMessages(t, stats, events)
		if l := lineOf(t, stats, "Ssend"); l.Messages != goroutines || l.Bytes != goroutines+2*long {
			t.Errorf("%s: %+v", transport, l)
		}
	}
}

func TestFullTrace(t *testing.T) {
	const ranks = 512
	limit := trace.EventsPerRank(ranks)
	var warnings strings.Builder
	stats, events := recorded(t, func() error {
		return comm.Run(ranks, func(c *comm.Comm) (err error) {
			for k := 0; c.Rank() == 1 && k < limit && err == nil; k++ {
				if err = comm.Send(c, []byte{1}, 1, 0); err == nil {
					_, err = comm.Recv(c, []byte{0}, 1, 0)
				}
			}
			return err
		}, job.WithStderr(&warnings))
	})
	counts := make(map[string]int)
	for _, e := range events {
		counts[e.Cat]++
	}
	if counts["message"] != limit || counts["limit"] != 1 || !strings.Contains(warnings.String(), "2048 later ones are left out") {
		t.Errorf("events %v, warning %q", counts, warnings.String())
	}
	if l := lineOf(t, stats, "Send"); l.Messages != int64(limit) {
		t.Errorf("the statistics stop with the trace: %+v", l)
	}
}

func TestNothingIsRecordedUnasked(t *testing.T) {
	err := job.Run(2, func(n *node.Node) error {
		if n.Recorder() != nil {
			return errors.New("it has a recorder")
		}
		return nil
	}, comm.WithStats(new(comm.Stats)))
	if err != nil {
		t.Error(err)
	}
}

func TestFilesAreCheckedFirstAndKeptOnFailure(t *testing.T) {
	file := filepath.Join(t.TempDir(), "old")
	if err := os.WriteFile(file, []byte("old"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{{"", file, "the body ran"}, {file, file, "both name"}, {"", file + "/x", "-trace: cannot write"}} {
		t.Setenv("COMMOPT_STATS", c[0])
		t.Setenv("COMMOPT_TRACE", c[1])
		err := comm.Run(1, func(*comm.Comm) error { return errors.New("the body ran") })
		if text, _ := os.ReadFile(file); err == nil || !strings.Contains(err.Error(), c[2]) || string(text) != "old" {
			t.Errorf("%q: got %v, and the file holds %q", c, err, text)
		}
	}
}
