package control

import (
	"fmt"
	"runtime"
	"time"

	"github.com/commopt/commopt/internal/job/control/traffic"
)

// end closes a job whose bodies have all returned.
func (c *Coordinator) end() (*traffic.Report, error) {
	if err := c.drain(); err != nil {
		return nil, err
	}
	answers, err := c.ask(Order{Kind: End})
	if err != nil {
		return nil, err
	}
	reports := make([]*traffic.Report, len(answers))
	for rank, answer := range answers {
		if from := answer.Unreceived.CollectiveFrom; len(from) > 0 {
			return nil, fmt.Errorf("ranks disagree on their collectives: rank %d never received what rank %d sent in one; "+
				"all must make the same calls in the same order, with the same root", rank, from[0])
		}
		reports[rank] = answer.Traffic
	}
	for rank, answer := range answers {
		c.reportLeaks(rank, answer.Unreceived)
	}
	c.keepSamples(answers)
	report := traffic.Merge(reports)
	return report, c.writeOutputs(report, answers)
}

// drain waits until nothing is under way, so that every leaked message is seen.
func (c *Coordinator) drain() error {
	const eagerRounds = 200
	var previous motion
	for round := 0; ; round++ {
		answers, err := c.ask(Order{Kind: Seal})
		if err != nil {
			return err
		}
		now := sumPulses(answers)
		if now.begun == now.ended && now.begun == previous.begun && now.ended == previous.ended {
			return nil
		}
		if previous = now; round < eagerRounds {
			runtime.Gosched()
		} else {
			time.Sleep(time.Millisecond)
		}
	}
}

func (c *Coordinator) reportLeaks(rank int, u Unreceived) {
	for _, message := range u.First {
		_, _ = fmt.Fprintf(c.stderr, "commopt: rank %d leaked a message that it never received: %s\n", rank, message)
	}
	if more := u.Count - len(u.First); more > 0 {
		_, _ = fmt.Fprintf(c.stderr, "commopt: rank %d leaked %d more, %d in all\n", rank, more, u.Count)
	}
}
