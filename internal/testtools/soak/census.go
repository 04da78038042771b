package soak

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Mark is a NAME=value pair that everything in one job inherits. Its
// processes are found by it, through Linux's /proc.
type Mark string

// NewMark returns one that commopt's launcher passes to other hosts too.
func NewMark() Mark { return Mark("COMMOPT_MARK=" + rand.Text()) }

// A Process is one that carries a mark.
type Process struct {
	ID          int
	Name        string
	environment []string
}

func (p Process) String() string { return fmt.Sprintf("%s (%d)", p.Name, p.ID) }

// Rank returns what its launcher has called the process, or -1.
func (p Process) Rank() int {
	for _, variable := range []string{"COMMOPT_RANK=", "OMPI_COMM_WORLD_RANK=", "PMI_RANK=", "SLURM_PROCID="} {
		for _, pair := range p.environment {
			if text, found := strings.CutPrefix(pair, variable); found {
				rank, _ := strconv.Atoi(text)
				return rank
			}
		}
	}
	return -1
}

// Kill sends SIGKILL.
func (p Process) Kill() {
	if process, err := os.FindProcess(p.ID); err == nil {
		_ = process.Kill() // it may have just ended
		_ = process.Release()
	}
}

// Processes returns those that live.
func (m Mark) Processes() (found []Process) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		text, _ := os.ReadFile(folder + "/environ") // empty once the process has died
		if environment := strings.Split(string(text), "\x00"); slices.Contains(environment, string(m)) {
			id, _ := strconv.Atoi(filepath.Base(folder))
			name, _ := os.ReadFile(folder + "/comm")
			found = append(found, Process{id, strings.TrimSpace(string(name)), environment})
		}
	}
	return found
}

// AwaitNone returns the processes that are still there after patience.
func (m Mark) AwaitNone(patience time.Duration) []Process {
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		if left := m.Processes(); left == nil || time.Now().After(deadline) {
			return left
		}
	}
}

// KillAll ends the marked processes.
func (m Mark) KillAll() {
	for _, p := range m.Processes() {
		p.Kill()
	}
}
