package node_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/job"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/transport/local"
	"github.com/commopt/commopt/runtime/internal/wire"
)

const requests, replies = node.Par | node.Service, node.Par

var variants = map[string]job.Option{
	"direct":     func(*config.Config) {},
	"jitter":     func(c *config.Config) { c.Jitter = true },
	"sync-sends": func(c *config.Config) { c.Jitter, c.SyncSends = true, true },
	"tcp":        func(c *config.Config) { c.Jitter, c.Transport = false, settings.TCP },
	"shm":        func(c *config.Config) { c.Jitter, c.Transport = false, settings.SharedMemory },
}

func filled(size int, value byte) *node.Buffer {
	b := node.NewBuffer(size)
	for i := range b.Bytes {
		b.Bytes[i] = value
	}
	return b
}

func take(n *node.Node, r *node.Receipt) ([]byte, error) {
	if err := n.Await(r.Ready, func() (string, []int) { return "a reply", nil }); err != nil {
		return nil, err
	}
	_, b := r.Take()
	return b.Bytes, nil
}

// Rank 0 serves late, and then returns; long requests alternate with short ones.
func TestHandlerKeepsOrderAndOutlivesTheBody(t *testing.T) {
	const count = 20
	sizeOf := func(i int) int { return 1 + i%2*100_000 }
	for name, variant := range variants {
		err := job.Run(3, func(n *node.Node) error {
			if n.Rank() == 0 {
				time.Sleep(5 * time.Millisecond)
				var inside atomic.Bool
				n.Serve(func(_ node.Context, from, tag int, b *node.Buffer) {
					if inside.Swap(true) {
						n.Fail(errors.New("the handler was entered twice"))
					}
					n.Post(replies, from, tag, b)
					inside.Store(false)
				})
				return nil
			}
			for i := range count {
				n.Post(requests, 0, 3, filled(sizeOf(i), byte(i)))
			}
			for i := range count {
				reply, err := take(n, n.Expect(replies, 0, 3))
				if err != nil {
					return err
				}
				if !slices.Equal(reply, filled(sizeOf(i), byte(i)).Bytes) {
					return fmt.Errorf("reply %d has %d bytes of %d", i, len(reply), reply[0])
				}
			}
			return nil
		}, variant)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestPostHandsItsBufferOverInProcess(t *testing.T) {
	for _, size := range []int{10, 1 << 21} {
		sent := filled(size, 1)
		first := &sent.Bytes[0]
		err := job.Run(2, func(n *node.Node) error {
			if n.Rank() == 0 {
				n.Post(replies, 1, 0, sent)
				return nil
			}
			got, err := take(n, n.Expect(replies, node.Any, 0))
			if err == nil && &got[0] != first {
				err = errors.New("the message was copied")
			}
			return err
		}, func(c *config.Config) { c.Transport = settings.Auto })
		if err != nil {
			t.Error(size, err)
		}
	}
}

// arrivalOrder returns the tags of three requests in the order in which they were handled.
func arrivalOrder(t *testing.T, option job.Option) string {
	var order string
	err := job.Run(2, func(n *node.Node) error {
		if n.Rank() == 0 {
			for tag := range 3 {
				n.Post(requests, 1, tag, node.NewBuffer(0))
			}
			return nil
		}
		var handled atomic.Int32
		n.Serve(func(_ node.Context, _, tag int, _ *node.Buffer) {
			order += fmt.Sprint(tag)
			handled.Add(1)
		})
		return n.Await(func() bool { return handled.Load() == 3 }, func() (string, []int) { return "requests", nil })
	}, func(c *config.Config) { c.Transport = settings.Auto }, option)
	if err != nil {
		t.Fatal(err)
	}
	return order
}

func TestHoldReordersAsTold(t *testing.T) {
	hold := job.WithHold(
		func(m job.Envelope) bool { return m.Tag < 2 },
		func(held, delivered job.Envelope) bool { return delivered.Tag == held.Tag+1 })
	if order := arrivalOrder(t, hold); order != "210" {
		t.Errorf("got %s", order)
	}
}

func TestJitterReachesEveryOrder(t *testing.T) {
	seen := make(map[string]bool)
	for seed := range uint64(300) {
		seen[arrivalOrder(t, func(c *config.Config) { c.Jitter, c.JitterSeed = true, seed })] = true
	}
	if len(seen) != 6 {
		t.Errorf("saw only %v", seen)
	}
}

func TestAwaitExplainsADeadlock(t *testing.T) {
	err := job.Run(2, func(n *node.Node) error {
		n.Serve(func(node.Context, int, int, *node.Buffer) {})
		_, err := take(n, n.Expect(replies, 1-n.Rank(), 0))
		return err
	})
	if err == nil || !strings.Contains(err.Error(), "rank 1: Await at ") || !strings.Contains(err.Error(), ": a reply") {
		t.Errorf("got %v", err)
	}
}

func TestFramesOutOfTurnFailTheNode(t *testing.T) {
	offer := wire.Frame{Header: wire.Header{Kind: wire.Offer, Flags: wire.Bufferable, From: 1, ID: 1, Size: 4}}
	data := func(offset int64, length int) wire.Frame {
		return wire.Frame{Header: wire.Header{Kind: wire.Data, From: 1, ID: 1, Size: offset}, Payload: make([]byte, length)}
	}
	for name, frames := range map[string][]wire.Frame{
		"an accept of nothing": {{Header: wire.Header{Kind: wire.Accept, From: 1, ID: 1}}},
		"a fetch unasked":      {{Header: wire.Header{Kind: wire.Fetch, From: 1, ID: 1, Size: 2}}},
		"nothing to fetch":     {{Header: wire.Header{Kind: wire.Fetched, From: 1, ID: 1}}},
		"data unasked":         {data(0, 4)},
		"too much data":        {offer, data(0, 5)},
		"data with a gap":      {offer, data(0, 1), data(2, 2)},
	} {
		c := &config.Config{Settings: settings.Defaults()}
		c.Ranks = 2
		var failure error
		n, peer := node.New(0, c, func(err error) { failure = err }), node.New(1, c, func(error) {})
		n.Use(local.Direct{n, peer}, nil, node.Pace{})
		for _, f := range frames {
			n.Deliver(f)
		}
		if !errors.Is(failure, wire.ErrMalformed) {
			t.Errorf("%s: got %v", name, failure)
		}
	}
}
