package comm_test

import (
	"path/filepath"
	"reflect"
	"runtime"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
)

func shift(c *comm.Comm, distance, size int) {
	to, from := (c.Rank()+distance)%c.Size(), (c.Rank()+c.Size()-distance)%c.Size()
	get(comm.Sendrecv(c, make([]byte, size), to, 0, make([]byte, size), from, 0))
}

func TestConnections(t *testing.T) {
	const n = 8
	want := map[comm.Topology]int64{comm.Static: n * (n - 1) / 2, comm.OneWay: n * (n - 1), comm.Dynamic: n + n/2, comm.Tree: n - 1}
	for _, transport := range []comm.Transport{comm.TCP, comm.SharedMemory} {
		for _, topology := range topologies {
			var stats comm.Stats
			run(t, n, func(c *comm.Comm) {
				shift(c, n/2, 10) // each pair dials from both ends at once
				shift(c, 1, large)
			}, comm.WithTransport(transport), comm.WithTopology(topology), comm.WithStats(&stats))
			used, unused := stats.Connections, stats.Segments
			if transport == comm.SharedMemory && runtime.GOOS == "linux" {
				used, unused = unused, used
			}
			if used != want[topology] || unused != 0 || stats.Messages != 2*n || stats.Bytes != n*(10+large) {
				t.Errorf("%s, %s: want %d connections, got %+v", transport, topology, want[topology], stats)
			}
		}
	}
}

func TestDynamicChannelsCloseAndReopen(t *testing.T) {
	const n, laps = 6, 10
	var stats comm.Stats
	run(t, n, func(c *comm.Comm) {
		for lap := range laps {
			if c.Rank() != 0 {
				must(comm.Send(c, []int{receiveOne[int](c, 0, 0)}, 0, 0))
			}
			for peer := 1; c.Rank() == 0 && peer < n; peer++ {
				must(comm.Send(c, []int{lap}, peer, 0))
				equal(receiveOne[int](c, peer, 0), lap)
			}
		}
	}, comm.WithTransport(comm.TCP), comm.WithTopology(comm.Dynamic), comm.WithMaxChannels(2), comm.WithStats(&stats))
	if stats.Connections < laps*(n-1)/2 {
		t.Errorf("%d connections: with room for two of five, most visits must reopen one", stats.Connections)
	}
}

func TestWeightsComeFromAnEarlierRun(t *testing.T) {
	file := filepath.Join(t.TempDir(), "stats.json")
	body := func(c *comm.Comm) { shift(c, 2, 1000); must(c.Barrier()) }
	var first, second comm.Stats
	t.Setenv("COMMOPT_STATS", file)
	run(t, 7, body, comm.WithStats(&first))
	run(t, 7, body, comm.WithTransport(comm.TCP), comm.WithWeights(file), comm.WithStats(&second))
	if first.Barriers != 1 || second.Connections != 6 || !reflect.DeepEqual(first.Pairs, second.Pairs) {
		t.Errorf("first %+v\nsecond %+v", first, second)
	}
	wantFailure(t, try(4, body, comm.WithWeights(file)), "measured on 7 ranks, but this job has 4")
}
