package reach

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/job/control/settings"
)

// Host is equal for processes that can reach each other's loopback and
// abstract sockets: on Linux, those of one running kernel and one network namespace.
func Host() string {
	name, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/net")
	return strings.Join([]string{name, strings.TrimSpace(string(boot)), namespace}, " ")
}

// An endpoint is an address of one of this host's interfaces, with its subnet.
type endpoint struct {
	device string
	netip.Prefix
}

// endpoints leaves out link-local IPv6 addresses, which mean nothing to
// another host without the name of its own interface.
func endpoints() (all []endpoint, err error) {
	devices, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	for _, device := range devices {
		if device.Flags&net.FlagUp == 0 {
			continue
		}
		addresses, err := device.Addrs()
		if err != nil {
			return nil, err
		}
		for _, address := range addresses {
			prefix, err := netip.ParsePrefix(address.String())
			if err == nil && (prefix.Addr().Is4() || !prefix.Addr().IsLinkLocalUnicast()) {
				all = append(all, endpoint{device.Name, prefix})
			}
		}
	}
	return all, nil
}

// offer returns the endpoints to tell other hosts of, the best first.
func offer(all []endpoint, wanted settings.Interfaces) ([]endpoint, error) {
	place := func(e endpoint) int { return wanted.Index(e.device, e.Addr()) }
	offered := slices.DeleteFunc(slices.Clone(all), func(e endpoint) bool {
		return wanted == "" && e.Addr().IsLoopback() || wanted != "" && place(e) < 0
	})
	slices.SortStableFunc(offered, func(a, b endpoint) int {
		return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a.Addr().BitLen(), b.Addr().BitLen()))
	})
	if len(offered) == 0 && wanted != "" {
		var present []string
		for _, e := range all {
			present = append(present, e.device+" "+e.String())
		}
		return nil, fmt.Errorf("-iface %s matches nothing on this host, which has %s", wanted, strings.Join(present, ", "))
	}
	return offered, nil
}
