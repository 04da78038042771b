// Package reach owns how the members of a job find a way to each other: which
// of a host's addresses they listen on, which of a peer's they use, and whom
// they let in.
//
// A member's addresses travel as one string, with commas between them:
//
//	10.0.0.1:7000,[fd00::1]:7000,node1:7000
//
// One that starts with @ is an abstract Unix socket.
package reach

import (
	"sync"
	"time"

	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/control/settings"
)

// greetingPatience bounds a handshake. It is long because a member on a
// crowded host can be slow.
const greetingPatience = 2 * time.Minute

// longestConnect outlasts four lost attempts of TCP's.
const longestConnect = 20 * time.Second

// chosen is the byte with which a dialer, which may have reached a listener by
// several ways, keeps one.
const chosen = 1

// A Gate is one member's way in and out.
type Gate struct {
	member  handshake.Member
	network settings.Network
	subnets func() []endpoint // this host's
	worked  sync.Map          // see prefer

	connectPatience time.Duration
}

// NewGate returns the gate of a rank, or of handshake.Coordinator.
func NewGate(secret string, self int, network settings.Network) *Gate {
	return NewGateOn(Host(), secret, self, network)
}

// NewGateOn is NewGate for a member that takes host for its host's identity.
func NewGateOn(host, secret string, self int, network settings.Network) *Gate {
	return &Gate{
		member:          handshake.Member{Secret: secret, Rank: self, Host: host, NoTLS: network.NoTLS},
		network:         network,
		connectPatience: longestConnect,
		subnets: sync.OnceValue(func() []endpoint {
			own, _ := endpoints() // they only order the attempts
			return own
		}),
	}
}

// GiveUpWithin has Dial wait no longer than d, if that is not zero, for a host
// that does not answer at all. It comes before Dial.
func (g *Gate) GiveUpWithin(d time.Duration) {
	if d > 0 {
		g.connectPatience = min(g.connectPatience, d)
	}
}
