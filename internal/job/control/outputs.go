package control

import (
	"bufio"
	"errors"
	"fmt"
	"time"

	"github.com/commopt/commopt/internal/atomicfile"
	"github.com/commopt/commopt/internal/job/control/profile"
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/control/trace"
	"github.com/commopt/commopt/internal/job/control/traffic"
)

// checkOutputs reports, before a job runs, why its files could not be written after it.
func checkOutputs(s settings.Settings) error {
	if s.StatsFile != "" {
		if err := traffic.CheckWritable(s.StatsFile); err != nil {
			return err
		}
	}
	if s.TraceFile == "" {
		return nil
	}
	if s.StatsFile != "" && atomicfile.Same(s.StatsFile, s.TraceFile) {
		return fmt.Errorf("-stats and -trace both name %s", s.TraceFile)
	}
	if err := atomicfile.Check(s.TraceFile); err != nil {
		return fmt.Errorf("-trace: %w", err)
	}
	return nil
}

// recording returns nil if no file needs the ranks' times.
func (c *Coordinator) recording() *Recording {
	switch s := c.settings; {
	case s.TraceFile != "":
		return &Recording{Epoch: time.Now(), Events: trace.EventsPerRank(s.Ranks)}
	case s.StatsFile != "":
		return &Recording{Epoch: time.Now()}
	}
	return nil
}

// writeOutputs writes what -stats and -trace ask for, from the answers to End.
func (c *Coordinator) writeOutputs(counts *traffic.Report, answers []Notice) error {
	s := c.settings
	if s.StatsFile == "" && s.TraceFile == "" {
		return nil
	}
	profiles, logs := make([]*profile.Rank, len(answers)), make([]*trace.Log, len(answers))
	for rank, answer := range answers {
		if answer.Profile == nil || answer.Trace == nil {
			return fmt.Errorf("rank %d recorded no times: its runtime is older than this commopt", rank)
		}
		profiles[rank], logs[rank] = answer.Profile, answer.Trace
	}
	var statsErr, traceErr error
	if s.StatsFile != "" {
		statsErr = traffic.WriteJSON(s.StatsFile, profile.Merge(s, counts, profiles))
	}
	if s.TraceFile != "" {
		traceErr = c.writeTrace(logs)
	}
	return errors.Join(statsErr, traceErr)
}

func (c *Coordinator) writeTrace(logs []*trace.Log) error {
	err := atomicfile.Write(c.settings.TraceFile, func(out *bufio.Writer) error { return trace.Write(out, logs) })
	if err != nil {
		return fmt.Errorf("-trace: %w", err)
	}
	if warning := trace.Shortfall(logs); warning != "" {
		_, _ = fmt.Fprintln(c.stderr, "commopt: -trace:", warning)
	}
	return nil
}
