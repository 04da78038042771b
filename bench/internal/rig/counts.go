package rig

import (
	"encoding/json"
	"os"
	"slices"
	"strconv"

	"github.com/commopt/commopt/runtime/comm"
)

// Stats runs a job, and returns its counts.
func (r *Rig) Stats(job Command) (stats comm.Stats, err error) {
	file := r.Path("stats.json")
	if _, err := r.execute(append(Command{"COMMOPT_STATS=" + file}, job...)); err != nil {
		return stats, err
	}
	text, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(text, &stats)
	}
	return stats, err
}

// Steps returns the command that runs a kernel for so many trials and steps.
func (kernel Command) Steps(trials, steps int) Command {
	return slices.Concat(kernel, Command{"-trials", strconv.Itoa(trials), "-steps", strconv.Itoa(steps)})
}

// A Load is an amount of traffic.
type Load struct{ Messages, Bytes float64 }

// StepLoads returns what each rank sends and receives in a steady step of a
// kernel. That is the difference between a long run and a short one, in which
// set-up, first steps and the check cancel.
func (r *Rig) StepLoads(kernel Command) (sent, received []Load, err error) {
	const few, many = 10, 12 // where indices change in each step, the ranks vote on room for schedules in the 5th and the 9th
	for steps, weight := range map[int]float64{few: -1.0 / (many - few), many: 1.0 / (many - few)} {
		stats, err := r.Stats(kernel.Steps(1, steps))
		if err != nil {
			return nil, nil, err
		}
		if sent == nil {
			sent, received = make([]Load, stats.Ranks), make([]Load, stats.Ranks)
		}
		for _, pair := range stats.Pairs {
			for _, load := range []*Load{&sent[pair.From], &received[pair.To]} {
				load.Messages += weight * float64(pair.Messages)
				load.Bytes += weight * float64(pair.Bytes)
			}
		}
	}
	return sent, received, nil
}
