package control

import (
	"fmt"
	"slices"
)

// introduce takes the answers to Listen. It refuses ranks that differ, and
// returns where each can be reached by all. No rank listens beyond its host
// until another host is known to need that.
func (c *Coordinator) introduce(answers []Notice) (addresses []Address, err error) {
	first := answers[0]
	for rank, answer := range answers {
		for i := range min(len(first.Terms), len(answer.Terms)) {
			if first.Terms[i] != answer.Terms[i] {
				return nil, fmt.Errorf("rank 0 runs with %s, but rank %d with %s", first.Terms[i], rank, answer.Terms[i])
			}
		}
	}
	if slices.ContainsFunc(answers, func(n Notice) bool { return n.Address.Host != first.Address.Host }) {
		if answers, err = c.ask(Order{Kind: Expose}); err != nil {
			return nil, err
		}
	}
	for _, answer := range answers {
		addresses = append(addresses, answer.Address)
	}
	return addresses, nil
}
