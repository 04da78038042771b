package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
	"github.com/commopt/commopt/internal/testtools/testnet"
)

// A job listens on so many ports, from either of two. Strangers know only the first.
const (
	portCount            = 1 + emptyJobRanks
	knownPort, quietPort = 7000, 8000
)

// measureStrangers has them knock during both jobs, so that their own work counts in neither.
func measureStrangers(r *rig.Rig) (err error) {
	var s scope
	defer s.end(&err)
	hosts := testnet.New(&s, 2).Hosts
	job := func(port int) rig.Command {
		return slices.Concat(rig.Command{fmt.Sprintf("COMMOPT_PORTS=%d-%d", port+1, port+portCount-1)}, across(r, hosts, emptyJobRanks, port))
	}
	table.Header("two hosts", "strangers", "none", "ratio (range)")
	measured, visits := make(chan error, 1), 0
	go func() { measured <- emptyJob.compare(r, emptyJob.title, job(knownPort), job(quietPort)) }()
	hosts[1].Do(func() {
		for knock := 0; len(measured) == 0; knock++ {
			address := netip.AddrPortFrom(hosts[0].IPv4, uint16(knownPort+knock%portCount))
			if conn, err := net.DialTimeout("tcp", address.String(), time.Second); err == nil {
				visits++
				go loiter(conn, []string{"", "commopt", "GET / HTTP/1.1\r\n"}[visits%3])
			}
			time.Sleep(time.Millisecond)
		}
	})
	if err := <-measured; err != nil {
		return err
	}
	if visits == 0 {
		return errors.New("no stranger found the job")
	}
	fmt.Printf("\n%d strangers connected to each job, on average.\n", visits/r.Rounds)
	return nil
}

// loiter says text, and stays until it is hung up on.
func loiter(conn net.Conn, text string) {
	defer conn.Close()
	_, _ = io.WriteString(conn, text)
	_, _ = io.Copy(io.Discard, conn)
}
