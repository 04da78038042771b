package main

import (
	"time"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
)

// Each of these optimizations is turned off alone, for a program that it is meant for.
var singles = []struct {
	name, title, command string
	transport            string
	delay                time.Duration
	also                 string // is off on both sides, since it would hide the difference
	trials, steps        int
}{
	{"chain", "heat2d, 2048², shared memory", "heat2d -n 2048", "shm", 0, "", 3, 48},
	{"deep", "heat2d, 512², 1 ms link", "heat2d -n 512", "tcp", delay, "", 2, 300},
	{"bundle", "four fields of 4,096, loopback", "probe fields -n 4096", "tcp", 0, "deep", 5, 500},
	{"overlap", "a sum and local work, 1 ms link", "probe pipelined -n 4096 -work 800", "tcp", delay, "", 3, 50},
	{"nearby", "gather, 262,144, same indices, shared memory", "probe gather -n 262144 -same", "shm", 0, "", 5, 40},
	{"direct", "gather, 16,384, new indices, shared memory", "probe gather -n 16384", "shm", 0, "", 5, 20},
	{"dots", "banded product, 16,384 rows of 32, shared memory", "probe product -n 16384 -reach 1024", "shm", 0, "", 5, 40},
}

func printSingles(r *rig.Rig) error {
	table.Header("without", "a step on two ranks", "messages", "with it", "ms", "with it", "gain (range)")
	for _, s := range singles {
		var jobs []rig.Command
		var messages []float64
		for _, disable := range []string{s.also + "," + s.name, s.also} {
			l := level{mode: "compiled", disable: disable, transport: s.transport}
			if err := l.build(r); err != nil {
				return err
			}
			job := l.on(r, s.command)
			if s.delay > 0 {
				job = l.behind(r, s.delay, s.command)
			}
			// The counts are those of a whole job, since a deep halo has no steady step.
			stats, err := r.Stats(job.Steps(1, s.steps))
			if err != nil {
				return err
			}
			jobs, messages = append(jobs, job.Steps(s.trials, s.steps)), append(messages, float64(stats.Messages)/float64(s.steps))
		}
		t, err := times(r, jobs...)
		if err != nil {
			return err
		}
		table.Row("`"+s.name+"`", s.title, messages[0], messages[1], t[0], t[1], t[0].Over(t[1]).Spread())
	}
	return nil
}
