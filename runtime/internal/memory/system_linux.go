package memory

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
)

func readPools() []pool { return poolsIn(os.DirFS("/")) }

// A dialect is what a version of control groups calls things.
type dialect struct {
	limit, usage         string
	swapLimit, swapUsage string
	swapHasMemory        bool     // those two count memory as well
	cached               []string // in memory.stat, what the kernel can take back
}

// dialects are by the controller in /proc/self/cgroup.
var dialects = map[string]dialect{
	"": {"memory.max", "memory.current", "memory.swap.max", "memory.swap.current", false,
		[]string{"active_file", "inactive_file", "slab_reclaimable"}},
	"memory": {"memory.limit_in_bytes", "memory.usage_in_bytes", "memory.memsw.limit_in_bytes", "memory.memsw.usage_in_bytes", true,
		[]string{"total_active_file", "total_inactive_file"}},
}

// poolsIn returns the host's pool, and those of the process's control groups, as a container
// or a batch scheduler sets them, and of the groups above those.
func poolsIn(root fs.FS) (pools []pool) {
	read := func(name ...string) string {
		text, _ := fs.ReadFile(root, path.Join(name...))
		return string(text)
	}
	host := table(read("proc/meminfo"))
	swap := host["SwapFree:"] << 10
	if available, known := host["MemAvailable:"]; known {
		pools = append(pools, pool{"the host", host["MemTotal:"] << 10, available<<10 + swap})
	}
	for line := range strings.Lines(read("proc/self/cgroup")) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(rest, ":")
		d, known := dialects[controller]
		for last := ""; known && group != last; last, group = group, path.Dir(group) {
			file := func(name string) string { return read("sys/fs/cgroup", controller, group, name) }
			if p, limited := d.pool(file, swap); limited {
				pools = append(pools, p)
			}
		}
	}
	return pools
}

func (d dialect) pool(file func(name string) string, hostsSwap int64) (p pool, limited bool) {
	const none = math.MaxInt64 / 2 // the first version writes about twice this for "max"
	number := func(name string, otherwise int64) int64 {
		if n, err := strconv.ParseInt(strings.TrimSpace(file(name)), 10, 64); err == nil {
			return min(n, none)
		}
		return otherwise
	}
	limit := number(d.limit, none)
	if limit == none {
		return pool{}, false
	}
	free, swap := limit-number(d.usage, 0), number(d.swapLimit, none)-number(d.swapUsage, 0)
	if d.swapHasMemory {
		swap -= free
	}
	stat := table(file("memory.stat"))
	for _, name := range d.cached {
		free += stat[name]
	}
	return pool{"the job's cgroup", limit, free + max(0, min(swap, hostsSwap))}, true
}

// table parses lines that start with a name and a number.
func table(text string) map[string]int64 {
	numbers := map[string]int64{}
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) > 1 {
			numbers[fields[0]], _ = strconv.ParseInt(fields[1], 10, 64)
		}
	}
	return numbers
}

func status(name string) int64 {
	text, _ := os.ReadFile("/proc/self/status")
	return table(string(text))[name+":"] << 10
}

// resident returns the private memory that the process has touched.
func resident() int64 { return status("RssAnon") + status("VmSwap") }

// whyUnmappable asks the system for addresses as Go would, and says what it lacks if it refuses.
func whyUnmappable(size int) string {
	trial, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANONYMOUS)
	if err == nil {
		_ = syscall.Munmap(trial)
		return ""
	}
	for _, l := range []struct {
		resource     int
		option, used string
	}{{syscall.RLIMIT_AS, "-v", "VmSize"}, {syscall.RLIMIT_DATA, "-d", "VmData"}} {
		var limit syscall.Rlimit
		if used := status(l.used); syscall.Getrlimit(l.resource, &limit) == nil && limit.Cur < uint64(used)+uint64(size) {
			return pool{"ulimit " + l.option, int64(limit.Cur), int64(limit.Cur) - used}.String()
		}
	}
	return fmt.Sprintf("the system will not map so much; %v", tightest(readPools()))
}
