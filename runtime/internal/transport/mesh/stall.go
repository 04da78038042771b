package mesh

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// linkCheckInterval spaces the checks of links, which cost a system call each.
const linkCheckInterval = 250 * time.Millisecond

// A distantPipe can tell for how long its peer's host has ignored what was sent.
type distantPipe interface {
	unanswered(now time.Time) time.Duration
}

// CheckLinks reports a link to a host that is out of reach. Calls come often, and one at a time.
func (m *Mesh) CheckLinks() {
	now := time.Now()
	if m.address.Outward == "" || now.Sub(m.checked) < linkCheckInterval {
		return
	}
	m.checked = now
	m.mu.Lock()
	links := slices.Collect(maps.Keys(m.links))
	m.mu.Unlock()
	for _, l := range links {
		if p, ok := l.pipe.(distantPipe); ok && p.unanswered(now) >= m.config.NetworkTimeout {
			l.broke(fmt.Errorf("its host has not answered for %v", m.config.NetworkTimeout))
		}
	}
}
