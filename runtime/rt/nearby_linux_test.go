package rt_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/internal/job"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/rt"
)

// shareable is a length from which an array is read in place.
const shareable = 9001

// rotate sets b[i] to a[i+by], wrapped, as a block does whose threads can do without their inspector.
func rotate(b, a *par.Array[int], by int, inspected *int, ways ...rt.Way) {
	const n = shareable
	rt.Block(space, b.Domain(), func(int) { panic("the original ran") }, func(x *rt.Exec) {
		x.Start()
		replies := rt.Schedule(x, 9, a, 1, rt.Value(by), func(want []rt.Wants) {
			eachThread(x, func(i, _ int, _ *rt.Run) { want[0].At((i + by) % n) })
			*inspected++
		}, append(ways, rt.Indexed)...)
		replies.Wait()
		view, values := rt.Write(x, b, rt.Distinct(a, b)), replies.Cursor(0)
		eachThread(x, func(i, k int, r *rt.Run) { view.From(r)[k] = values.Get((i + by) % n) })
	})
}

func TestOnlyRanksThatShareMemoryReadInPlace(t *testing.T) {
	const ranks, steps, n = 3, 5, shareable
	shm := comm.WithTransport(comm.SharedMemory)
	for name, c := range map[string]struct {
		opts    []par.Option
		ways    []rt.Way
		inPlace bool
	}{
		"shared memory":     {[]par.Option{shm}, nil, true},
		"tcp":               {[]par.Option{comm.WithTransport(comm.TCP)}, nil, false},
		"disabled":          {[]par.Option{shm}, []rt.Way{rt.ByMessage}, false},
		"a rank cannot map": {[]par.Option{shm, job.WithRingsOnly()}, nil, false},
	} {
		var inspected [ranks]int
		stats := run(t, ranks, func(w *par.World) error {
			d := par.Cyclic(w, n)
			a, b := filled(d, identity), par.NewArray[int](d)
			for step := range steps {
				rotate(b, a, 1+ranks*step, &inspected[w.Rank()], c.ways...)
				a, b = b, a
			}
			return check(a, func(i int) int { return (i + steps + ranks*steps*(steps-1)/2) % n })
		}, c.opts...)
		messages, inspections := int64(2*ranks*steps), steps // each rank asks the next
		if c.inPlace {
			messages, inspections = 0, 0
		}
		if got := traffic(stats, 9); got != messages || inspected[0] != inspections {
			t.Errorf("%s: %d messages and %d inspections, want %d and %d", name, got, inspected[0], messages, inspections)
		}
	}
}

// Delays let a rank run ahead of those that read its share. The seeds also change the way at each trial.
func TestReadersInPlaceSeeTheirVersion(t *testing.T) {
	const steps, by, n = 12, shareable/2 + 1, shareable
	for seed := range uint64(4) {
		t.Setenv("COMMOPT_JITTER", fmt.Sprint(seed)) // the option would choose another transport
		t.Setenv("COMMOPT_TRANSPORT", "shm")
		stats := run(t, 3, func(w *par.World) error {
			d, inspected := par.Block(w, n), 0
			a, b := filled(d, identity), par.NewArray[int](d)
			for range steps {
				rotate(b, a, by, &inspected)
				rotate(b, b, by, &inspected)
				a, b = b, a
			}
			if inspected > 1 {
				return fmt.Errorf("%d inspections of the same indices", inspected)
			}
			return check(a, func(i int) int { return (i + 2*steps*by) % n })
		})
		if messages := traffic(stats, 9); messages > 0 {
			t.Errorf("the arc has %d messages", messages)
		}
	}
}

func mappedArrays(process string) (lines []string) {
	maps, _ := os.ReadFile(filepath.Join("/proc", process, "maps"))
	for line := range strings.Lines(string(maps)) {
		if strings.Contains(line, "commopt-array") {
			lines = append(lines, line)
		}
	}
	return lines
}

// holdShared has a job read an array in place, and calls then while it has that.
func holdShared(t *testing.T, then func()) {
	run(t, 2, func(w *par.World) error {
		d := par.Block(w, shareable)
		a := filled(d, identity)
		rotate(par.NewArray[int](d), a, 1, new(int))
		if w.Barrier(); w.Rank() == 0 {
			then()
		}
		w.Barrier()
		runtime.KeepAlive(a)
		return nil
	}, comm.WithTransport(comm.SharedMemory))
}

func TestADroppedArrayLeavesSharedMemory(t *testing.T) {
	holdShared(t, func() {
		if len(mappedArrays("self")) == 0 {
			t.Error("nothing is mapped")
		}
	})
	for collections := 0; len(mappedArrays("self")) > 0; collections++ {
		if runtime.GC(); collections == 1000 {
			t.Fatalf("still mapped: %v", mappedArrays("self"))
		}
	}
}

// A file that has no name and no descriptor ends with its last mapping, however the process does.
func TestAKilledRankLeavesNothing(t *testing.T) {
	if os.Getenv("RT_TEST_VICTIM") != "" {
		holdShared(t, func() {
			fmt.Println("mapped")
			_, _ = os.Stdin.Read(make([]byte, 1))
		})
		return
	}
	folder := t.TempDir()
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Dir, victim.Env = folder, append(os.Environ(), "RT_TEST_VICTIM=1", "TMPDIR="+folder)
	_, _ = victim.StdinPipe()
	output, _ := victim.StdoutPipe()
	if err := victim.Start(); err != nil {
		t.Fatal(err)
	}
	line, err := bufio.NewReader(output).ReadString('\n')
	process := fmt.Sprint(victim.Process.Pid)
	mapped := mappedArrays(process)
	if line != "mapped\n" || len(mapped) != 2 {
		t.Errorf("it says %q (%v), and maps %v", line, err, mapped)
	}
	for _, m := range mapped {
		if !strings.HasSuffix(m, " /memfd:commopt-array (deleted)\n") {
			t.Errorf("the memory has a name: %s", m)
		}
	}
	descriptors, _ := filepath.Glob(filepath.Join("/proc", process, "fd", "*"))
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.Contains(target, "commopt-array") {
			t.Errorf("%s is still open", target)
		}
	}
	_ = victim.Process.Kill()
	_ = victim.Wait()
	if files, _ := os.ReadDir(folder); len(files) > 0 {
		t.Errorf("it has left %v", files)
	}
}
