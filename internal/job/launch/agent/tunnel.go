package agent

import (
	"encoding/binary"
	"io"
	"net"

	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/control/reach"
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/launch/procs"
)

// openTunnel returns the acceptor that this host's ranks take for the
// coordinator's. They prove themselves here, so a stranger costs the launcher nothing.
func (a *agent) openTunnel(secret string) *reach.Acceptor {
	return reach.NewGate(secret, handshake.Coordinator, settings.Network{}).Open(
		func(conn net.Conn, rank int) { go a.forward(conn, rank) },
		func(err error) { a.say(report{Error: procs.Advise(err).Error()}) })
}

// forward joins a rank's line to a stream, until both directions have ended.
func (a *agent) forward(line net.Conn, rank int) {
	stream, err := a.Open()
	if err != nil || binary.Write(stream, binary.LittleEndian, int32(rank)) != nil {
		_ = line.Close()
		return
	}
	go func() {
		defer stream.Close() // only for writing
		_, _ = io.Copy(stream, line)
	}()
	_, _ = io.Copy(line, stream)
	_ = line.Close()
	_, _ = io.Copy(io.Discard, stream)
}

// admit gives attend the line of each rank that joins on the agent's host, until Dismiss.
func (r *remote) admit(attend func(line net.Conn, rank int)) {
	for {
		stream, err := r.Accept()
		if err != nil {
			return
		}
		go func() {
			var rank int32
			if binary.Read(stream, binary.LittleEndian, &rank) == nil {
				attend(stream, int(rank))
			}
		}()
	}
}
