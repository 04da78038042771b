package node_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/internal/job"
	"github.com/commopt/commopt/runtime/internal/node"
)

func TestOfferIDsPassOverThoseInUse(t *testing.T) {
	for name, variant := range variants {
		err := job.Run(2, func(n *node.Node) error {
			requests, data := make([]node.Request, 12), make([]byte, 12)
			for tag := range requests {
				if n.Rank() == 0 {
					if data[tag] = byte(tag); tag%4 == 0 {
						n.SetCounters(0, math.MaxUint32-2)
					}
					n.Send(&requests[tag], node.Synchronous, 0, 1, tag, 0, data[tag:][:1])
				} else {
					last := len(requests) - 1 - tag // first, so that all offers are open at once
					n.Receive(&requests[last], 0, 0, last, 0, data[last:][:1])
					if err := requests[last].Wait(); err != nil {
						return err
					}
				}
			}
			for tag := range requests {
				if err := requests[tag].Wait(); err != nil || data[tag] != byte(tag) {
					return fmt.Errorf("got %v and %w", data, err)
				}
			}
			return nil
		}, variant)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestContextsRunOut(t *testing.T) {
	err := job.Run(1, func(n *node.Node) error {
		n.SetCounters(node.LastContext-1, 0)
		if last := n.NewContext(); last != node.LastContext || n.Err() != nil {
			t.Errorf("the last context is %#x, with %v", last, n.Err())
		}
		n.NewContext()
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "too many communicators") {
		t.Errorf("got %v", err)
	}
}

func TestWideTagIsRefused(t *testing.T) {
	wide := uint64(1)<<32 + 1
	for name, call := range map[string]func(*node.Node){
		"Post":   func(n *node.Node) { n.Post(replies, 0, int(wide), filled(1, 0)) },
		"Expect": func(n *node.Node) { n.Expect(replies, 0, int(wide)) },
	} {
		err := job.Run(1, func(n *node.Node) error { call(n); return nil })
		if err == nil || !strings.Contains(err.Error(), "does not fit") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
