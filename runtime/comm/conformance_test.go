package comm_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/job/launch"
	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/internal/job"
)

// The suite runs on five ranks. In the default tree, the way from sender to
// receiver passes through ranks 1 and 0.
const suiteRanks, sender, receiver = 5, 4, 2

// A rule is one case of the conformance suite. Its ranks share no memory, and
// it relies on no buffering, so it holds under every setting.
type rule struct {
	name string
	body func(c *comm.Comm)
}

// between makes a rule's body of what the sender and the receiver do.
func between(send, receive func(c *comm.Comm)) func(c *comm.Comm) {
	return func(c *comm.Comm) {
		switch c.Rank() {
		case sender:
			send(c)
		case receiver:
			receive(c)
		}
	}
}

var topologies = []comm.Topology{comm.Static, comm.OneWay, comm.Dynamic, comm.Tree}

// fewCarriers have each transport and each topology, though not each pair.
var fewCarriers = []string{
	"in-process", "in-process-roomy", "jitter", "tcp-static", "tcp-tree", "tcp-" + string(comm.OneWay), "shm-tree",
	"shm-roomy-static", "shm-roomy-dynamic", "portable-static", "portable-churning", "hosts-churning",
}

// carriers returns every transport under every topology, or with -short, fewCarriers.
func carriers() map[string][]comm.Option {
	// Ranks wait differently when each has a core, and when they are crowded.
	crowded, roomy := job.WithCores(1), job.WithCores(64)
	all := map[string][]comm.Option{"in-process": {crowded}, "in-process-roomy": {roomy}, "jitter": {comm.WithJitter(1)}}
	for name, transport := range map[string][]comm.Option{
		"tcp":       {comm.WithTransport(comm.TCP), crowded},
		"shm":       {comm.WithTransport(comm.SharedMemory), crowded, job.WithRingsOnly()},
		"shm-roomy": {comm.WithTransport(comm.SharedMemory), roomy},
		"portable":  {comm.WithTransport(comm.TCP), job.WithPortableTCP()},
	} {
		for _, topology := range topologies {
			all[name+"-"+string(topology)] = with(transport, comm.WithTopology(topology))
		}
		all[name+"-churning"] = with(transport, comm.WithTopology(comm.Dynamic), comm.WithMaxChannels(1))
	}
	// Shared memory within a host, and TLS between.
	all["hosts-tree"] = with(all["shm-roomy-tree"], job.WithHosts(3))
	all["hosts-churning"] = with(all["shm-churning"], job.WithHosts(3))
	if testing.Short() {
		maps.DeleteFunc(all, func(name string, _ []comm.Option) bool { return !slices.Contains(fewCarriers, name) })
	}
	return all
}

// oneOfEach returns a carrier for each way of moving bytes.
func oneOfEach() map[string][]comm.Option {
	all, some := carriers(), make(map[string][]comm.Option)
	for _, name := range []string{"in-process", "tcp-static", "shm-roomy-static", "portable-static"} {
		some[name] = all[name]
	}
	return some
}

func with(opts []comm.Option, more ...comm.Option) []comm.Option {
	return append(opts[:len(opts):len(opts)], more...)
}

func TestConformance(t *testing.T) {
	tests := make(map[string]func(t *testing.T))
	for name, opts := range carriers() {
		tests[name] = func(t *testing.T) {
			for _, r := range rules {
				t.Run(r.name, func(t *testing.T) { runWithoutLeaks(t, r.body, opts) })
			}
		}
	}
	together(t, tests)
}

func TestConformanceWithoutBuffering(t *testing.T) {
	settings := map[string]comm.Option{
		"sync-sends":  comm.WithSyncSends(),
		"eager-0":     comm.WithEager(0),
		"eager-huge":  comm.WithEager(1 << 30),
		"little-room": comm.WithUnexpected(64 << 10),
		"no-room":     comm.WithUnexpected(0),
	}
	all, tests := carriers(), make(map[string]func(t *testing.T))
	for _, carrier := range []string{"in-process", "jitter", "tcp-tree", "shm-roomy-static"} {
		for name, setting := range settings {
			tests[carrier+"/"+name] = func(t *testing.T) {
				runWithoutLeaks(t, func(c *comm.Comm) { must(conformToAll(c)) }, with(all[carrier], setting))
			}
		}
	}
	together(t, tests)
}

func TestConformanceAcrossProcesses(t *testing.T) {
	self := get(os.Executable())
	for _, transport := range []string{"tcp", "shm"} {
		for _, topology := range topologies {
			t.Run(transport+"-"+string(topology), func(t *testing.T) {
				t.Parallel()
				var options launch.Options
				var flags flag.FlagSet
				options.AddFlags(&flags)
				must(flags.Parse(strings.Fields(fmt.Sprint("-n ", suiteRanks, " -transport ", transport, " -topology ", topology))))
				var output bytes.Buffer
				status, err := launch.Run(context.Background(), options, self, []string{asRank}, nil, &output, &output)
				if status != 0 || err != nil || strings.Contains(output.String(), "leaked") {
					t.Fatalf("status %d, error %v, output:\n%s", status, err, &output)
				}
			})
		}
	}
}

func conformToAll(c *comm.Comm) error {
	for _, r := range rules {
		r.body(get(c.Dup()))
		must(c.Barrier())
	}
	return nil
}

func runWithoutLeaks(t *testing.T, body func(c *comm.Comm), opts []comm.Option) {
	t.Helper()
	var stderr bytes.Buffer
	run(t, suiteRanks, body, with(opts, job.WithStderr(&stderr))...)
	if strings.Contains(stderr.String(), "leaked") {
		t.Error(&stderr)
	}
}
