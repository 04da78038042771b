package settings

import (
	"errors"
	"flag"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Network says how the hosts of a job reach each other. The zero value is the default.
type Network struct {
	Interfaces Interfaces
	Ports      Ports
	NoTLS      bool
}

func (n *Network) addFlags(flags *flag.FlagSet) {
	flags.Var(&n.Interfaces, "iface", "between hosts, use only these `interfaces` or subnets, such as ib0, en* or 10.1.0.0/16, with commas between")
	flags.Var(&n.Ports, "ports", "listen for other hosts on a port in this `range`, such as 7000-7099")
	flags.BoolVar(&n.NoTLS, "no-tls", n.NoTLS, "neither encrypt nor authenticate the traffic between hosts, on a network that is trusted")
}

// Interfaces lists patterns of names, and subnets, in order of preference. Empty means any.
type Interfaces string

func (i Interfaces) String() string { return string(i) }

// Set implements flag.Value.
func (i *Interfaces) Set(text string) error {
	for _, item := range Interfaces(text).items() {
		_, err := path.Match(item, "")
		if strings.Contains(item, "/") {
			_, err = netip.ParsePrefix(item)
		}
		if err != nil || item == "" {
			return fmt.Errorf("%q is neither an interface, such as ib0 or en*, nor a subnet, such as 10.1.0.0/16", item)
		}
	}
	*i = Interfaces(text)
	return nil
}

// Index returns the place of the first item that takes in an interface's address, or -1.
func (i Interfaces) Index(name string, address netip.Addr) int {
	return slices.IndexFunc(i.items(), func(item string) bool {
		if subnet, err := netip.ParsePrefix(item); err == nil {
			return subnet.Contains(address)
		}
		matches, _ := path.Match(item, name)
		return matches || item == address.String()
	})
}

func (i Interfaces) items() (items []string) {
	if i == "" {
		return nil
	}
	for item := range strings.SplitSeq(string(i), ",") {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}

// Ports is a range that includes both ends. Zero leaves the choice to the system.
type Ports struct{ First, Last uint16 }

func (p Ports) String() string {
	if p.First == 0 {
		return ""
	}
	return fmt.Sprintf("%d-%d", p.First, p.Last)
}

// Set implements flag.Value.
func (p *Ports) Set(text string) error {
	if text == "" {
		*p = Ports{}
		return nil
	}
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.ParseUint(from, 10, 16)
	last, lastErr := strconv.ParseUint(to, 10, 16)
	if firstErr != nil || lastErr != nil || first == 0 || last < first {
		return errors.New("want a range of ports from 1 to 65535, such as 7000-7099")
	}
	*p = Ports{uint16(first), uint16(last)}
	return nil
}
