package memory

import (
	"math"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTheTightestPoolCounts(t *testing.T) {
	root := fstest.MapFS{}
	for name, text := range map[string]string{
		"job/memory.max": "3000\n", "job/memory.current": "2500\n", "job/memory.stat": "anon 2000\ninactive_file 400\n", "job/memory.swap.max": "0\n",
		"job/step/memory.max": "max\n",
		"swaps/memory.max":    "100\n",

		"memory/memory.limit_in_bytes":     "9223372036854771712\n",
		"memory/old/memory.limit_in_bytes": "2000\n", "memory/old/memory.usage_in_bytes": "500\n",
		"memory/old/memory.memsw.limit_in_bytes": "2100\n", "memory/old/memory.memsw.usage_in_bytes": "500\n",
	} {
		root["sys/fs/cgroup/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	root["proc/meminfo"] = &fstest.MapFile{Data: []byte("MemTotal: 9 kB\nMemAvailable: 7 kB\nSwapFree: 1 kB\n")}
	for groups, want := range map[string][2]int64{
		"0::/job/step\n": {3000, 900}, "0::/swaps\n": {100, 1124}, "5:cpu:/job\n4:memory:/old\n": {2000, 1600}, "0::/\n": {9 << 10, 8 << 10}, "": {9 << 10, 8 << 10},
	} {
		root["proc/self/cgroup"] = &fstest.MapFile{Data: []byte(groups)}
		if got := tightest(poolsIn(root)); [2]int64{got.total, got.free} != want {
			t.Errorf("%q: got %d free of %d, want %d of %d", groups, got.free, got.total, want[1], want[0])
		}
	}
}

func TestUnmappable(t *testing.T) {
	if why := Unmappable(arena, 2); why != "" {
		t.Error(why)
	}
	if why := Unmappable(math.MaxInt/4, 8); !strings.Contains(why, "more than a process can address") {
		t.Errorf("a size that overflows: %q", why)
	}
}
