package parking

import (
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
)

func readHostMemory() int64 {
	var info syscall.Sysinfo_t
	total := int64(usualMemory)
	if syscall.Sysinfo(&info) == nil {
		total = int64(info.Totalram) * int64(info.Unit)
	}
	groups, _ := os.ReadFile("/proc/self/cgroup")
	return withinGroups(total, string(groups), "/sys/fs/cgroup")
}

// withinGroups lowers a number of bytes to the limits of a process's control groups, as
// a container or a batch scheduler sets them, and of the groups above those.
func withinGroups(bytes int64, groups, root string) int64 {
	for line := range strings.Lines(groups) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(rest, ":")
		file := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controller]
		for last := ""; file != "" && group != last; last, group = group, path.Dir(group) {
			text, _ := os.ReadFile(path.Join(root, controller, group, file))
			if n, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
				bytes = min(bytes, n)
			}
		}
	}
	return bytes
}
