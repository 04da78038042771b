package comm

import (
	"time"

	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/control/traffic"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/job"
)

// An Option changes one setting of Run, over its COMMOPT_* variable.
type Option = job.Option

// WithEager sets the size in bytes above which Send waits for its receive.
// The default is 64 KiB.
func WithEager(bytes int) Option { return func(c *config.Config) { c.Eager = bytes } }

// WithUnexpected bounds the memory that a rank spends on messages that come
// before their receives. The default is 64 MiB.
func WithUnexpected(bytes int) Option { return func(c *config.Config) { c.Unexpected = bytes } }

// WithSyncSends makes every Send act as Ssend, which exposes reliance on buffering.
func WithSyncSends() Option { return func(c *config.Config) { c.SyncSends = true } }

// WithoutDeadlockCheck lets a deadlocked job wait for ever, as for a debugger.
func WithoutDeadlockCheck() Option { return func(c *config.Config) { c.NoDeadlockCheck = true } }

// WithTimeout ends a job in which a rank has kept another waiting for d.
func WithTimeout(d time.Duration) Option { return func(c *config.Config) { c.Timeout = d } }

// WithJitter delays messages and reorders them as far as the rules of matching
// allow, to shake out a program's races. The seed fixes the delays, though not
// how Go schedules the ranks. It selects the in-process transport.
func WithJitter(seed uint64) Option {
	return func(c *config.Config) { c.Jitter, c.JitterSeed, c.Transport = true, seed, Auto }
}

// A Transport says what carries messages.
type Transport = settings.Transport

// The transports.
const (
	Auto         = settings.Auto // within a process, no channel at all: the sender delivers
	TCP          = settings.TCP
	SharedMemory = settings.SharedMemory // TCP, with a warning, where the platform lacks it
)

// WithTransport makes the ranks talk as separate processes would. Any but Auto
// turns jitter off.
func WithTransport(t Transport) Option {
	return func(c *config.Config) { c.Transport, c.Jitter = t, c.Jitter && t == Auto }
}

// A Topology says which ranks are connected, and when.
type Topology = settings.Topology

// The topologies.
const (
	Static  = settings.Static  // a connection per pair, from the start
	OneWay  = settings.OneWay  // one per pair and direction, from the start
	Dynamic = settings.Dynamic // one per pair that talks, on first use
	Tree    = settings.Tree    // a spanning tree, along which ranks forward
)

// WithTopology chooses the topology of the TCP or SharedMemory transport.
func WithTopology(t Topology) Option { return func(c *config.Config) { c.Topology = t } }

// WithWeights chooses the Tree that best suits the traffic in a file that
// -stats wrote for as many ranks.
func WithWeights(path string) Option {
	return func(c *config.Config) { c.Topology, c.Weights = Tree, path }
}

// WithMaxChannels sets how many Dynamic channels a rank keeps before it closes
// idle ones. The default is 64.
func WithMaxChannels(n int) Option { return func(c *config.Config) { c.MaxChannels = n } }

// Stats counts what a job did, as the launcher's -stats file does:
//
//	Ranks                  the job's size
//	Messages, Bytes        of the program, its collectives and par
//	Barriers               waits for all ranks that carry no data
//	Fences, Parks          par's ends of phases, and its parked threads
//	Fallbacks              failed guards of compiled blocks
//	Rebuilt, Logged        schedules that were dropped to make others, and updates that went through a log
//	Connections, Segments  TCP connections, and their counterparts in shared memory
//	Arcs, Pairs            messages and bytes by dependence arc, and by sender and receiver
type Stats = traffic.Report

// ArcStats is the Messages and Bytes of the arc with a Tag in a Package.
type ArcStats = traffic.ArcTraffic

// PairStats is the Messages and Bytes From one rank To another.
type PairStats = traffic.Pair

// WithStats has Run fill *into if the job succeeds.
func WithStats(into *Stats) Option { return func(c *config.Config) { c.Report = into } }
