package main

import (
	"fmt"
	"slices"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/testtools/testnet"
)

// startRanks deals the ranks round the two namespaces that it is given.
const startRanks = `even=$1 odd=$2; shift 2
for rank in $(seq 1 $((COMMOPT_N - 1))); do
	[ $((rank % 2)) = 0 ] && host=$even || host=$odd
	COMMOPT_RANK=$rank ip netns exec $host "$@" &
done
COMMOPT_RANK=0 ip netns exec $even "$@"; status=$?
wait; exit $status`

// across returns the command for the probe on two hosts, which meet at a port of the first.
func across(r *rig.Rig, hosts []*testnet.Host, ranks, port int) rig.Command {
	return rig.Command{
		fmt.Sprint("COMMOPT_N=", ranks), "COMMOPT_SECRET=" + handshake.NewSecret(), fmt.Sprint("COMMOPT_RENDEZVOUS=", hosts[0].IPv4, ":", port),
		"sh", "-c", startRanks, "sh", hosts[0].Name, hosts[1].Name, r.Path("probe"),
	}
}

const emptyJobRanks = 16

var emptyJob = row{"an empty job of 16 ranks, ms", []string{"idle", "8", "0"}, func(_ float64, o rig.Outcome) float64 { return o.Wall.Seconds() * 1e3 }}

// A scope is to package testnet what a test would be.
type scope struct {
	cleanups []func()
	err      error
}

func (*scope) Helper()                             {}
func (s *scope) Cleanup(f func())                  { s.cleanups = append(s.cleanups, f) }
func (s *scope) Skip(args ...any)                  { s.Fatal(args...) }
func (s *scope) Fatal(args ...any)                 { s.Fatalf("%s", fmt.Sprint(args...)) }
func (s *scope) Fatalf(format string, args ...any) { s.err = fmt.Errorf(format, args...); panic(s) }

// end is deferred, and gives the failure that has cut the scope short.
func (s *scope) end(err *error) {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	if s.err != nil {
		*err, _ = s.err, recover()
	}
}
