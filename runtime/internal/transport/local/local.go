// Package local owns the transport between ranks that share a process, and one
// for tests that delays and reorders what another carries.
package local

import (
	"github.com/commopt/commopt/runtime/internal/transport"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// Direct delivers each frame on its sender's goroutine. It is the sinks of all
// ranks, and is the transport of each.
type Direct []transport.Sink

// Send implements transport.Transport.
func (d Direct) Send(f wire.Frame) { d[f.To].Deliver(f) }

// Poll implements transport.Transport: no frame is ever under way.
func (Direct) Poll() bool { return false }

// Rest implements transport.Transport.
func (Direct) Rest() {}
