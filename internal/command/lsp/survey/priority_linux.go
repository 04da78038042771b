package survey

import (
	"os"
	"strconv"
	"syscall"
)

// lowerPriority lets gopls and the editor go first. Linux keeps a priority for
// each thread, which new threads and the go command inherit.
func lowerPriority() {
	inverted, err := syscall.Getpriority(syscall.PRIO_PROCESS, 0) // the kernel gives 20 less the niceness
	if err != nil {
		return
	}
	niceness := min(20-inverted+10, 19)
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		if id, err := strconv.Atoi(thread.Name()); err == nil {
			_ = syscall.Setpriority(syscall.PRIO_PROCESS, id, niceness)
		}
	}
}
