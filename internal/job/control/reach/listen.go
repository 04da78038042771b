package reach

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"syscall"
)

// Places to listen at, besides a host:port.
const (
	Loopback = "127.0.0.1:0"
	Outward  = "" // wherever other hosts may come from, within -iface and -ports
)

// longestAddresses keeps a member's addresses within one value of PMI.
const longestAddresses = 1000

// Listen lets members in at one more place, and returns the addresses to dial.
func (a *Acceptor) Listen(where string) (addresses string, err error) {
	if where == Outward {
		return a.listenOutward()
	}
	host, port, err := net.SplitHostPort(where)
	if err != nil {
		return "", err
	}
	bound := host
	if _, err := netip.ParseAddr(host); err != nil && host != "localhost" {
		bound = "" // at home, a host's name often stands for a loopback address
	}
	if port, err = a.bind(bound, port); err != nil {
		return "", err
	}
	return net.JoinHostPort(host, port), nil
}

func (a *Acceptor) listenOutward() (addresses string, err error) {
	all, err := endpoints()
	if err != nil {
		return "", fmt.Errorf("listing this host's interfaces: %w", err)
	}
	wanted := a.gate.network.Interfaces
	offered, err := offer(all, wanted)
	if err != nil {
		return "", err
	}
	if len(offered) == 0 { // a job on this host alone can still run
		offered = []endpoint{{Prefix: netip.MustParsePrefix("127.0.0.1/8")}}
	}
	var port string
	if wanted == "" {
		if port, err = a.bindInRange(""); err != nil {
			return "", err
		}
	}
	for _, e := range offered {
		host := e.Addr().String()
		if len(addresses)+len(host)+len(",[]:65535") > longestAddresses {
			break
		}
		if wanted != "" {
			if port, err = a.bindInRange(host); errors.Is(err, syscall.EADDRNOTAVAIL) {
				continue // IPv6 has yet to confirm it
			} else if err != nil {
				return "", err
			}
		}
		addresses += "," + net.JoinHostPort(host, port)
	}
	if addresses == "" {
		return "", err
	}
	return strings.TrimPrefix(addresses, ","), nil
}

// bindInRange starts at a place that depends on the rank, so that the ranks of
// a host seldom try the same port.
func (a *Acceptor) bindInRange(host string) (port string, err error) {
	ports := a.gate.network.Ports
	if ports.First == 0 {
		return a.bind(host, "0")
	}
	count := int(ports.Last-ports.First) + 1
	for i := range count {
		port, err = a.bind(host, strconv.Itoa(int(ports.First)+(a.gate.member.Rank+1+i)%count))
		if err == nil || errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.EADDRNOTAVAIL) {
			return port, err
		}
	}
	return "", fmt.Errorf("no port of -ports %v is free; a host needs one for each of its ranks, and one for the coordinator: %w", ports, err)
}

// bind listens on every address of both families if host is empty.
func (a *Acceptor) bind(host, port string) (boundPort string, err error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return "", err
	}
	a.Serve(listener)
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), nil
}
