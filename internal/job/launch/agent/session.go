// Package agent owns both ends of the talk between the launcher and its agent
// on another host, which runs that host's processes. One connection carries it all,
// as streams that cannot hold each other up. The launcher opens these, in order:
//
//	orders    gob, since an argument need not be UTF-8: an offer and its reply,
//	          a second reply once the program is in place, the work and its reply,
//	          and then warnings one way and an exit per rank the other. The launcher
//	          closes it to dismiss the processes.
//	program   its bytes, if the agent wants them
//	input
//	output, errors: as [console.Forward] writes them
//
// The agent opens one for each rank's line to the coordinator, which starts with
// the rank's number. So the hosts need no route to the launcher.
package agent

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/launch/procs"
	"github.com/commopt/commopt/internal/job/launch/ssh"
)

// Command is the first argument of a program that is to call Serve.
const Command = "agent"

// banner changes with the protocol. It has the wire's version too, since the
// agent greets ranks in the coordinator's name.
var banner = fmt.Sprint("commopt agent, protocol 4, wire ", handshake.Version)

// pingInterval is also the unit in which silence is counted.
const pingInterval = 250 * time.Millisecond

// An offer names the program, and the folder to run it in.
type offer struct {
	Program ssh.File
	Dir     string
}

// A report is anything that the agent says.
type report struct {
	Error     string
	WantsCopy bool
	Started   bool
	Exit      *procs.Exit
}

// A session is one end of the connection.
type session struct {
	*yamux.Session
	orders, program, input, output, errors net.Conn
	encoder                                *gob.Encoder
	decoder                                *gob.Decoder

	heard    atomic.Bool
	patience atomic.Int64 // a time.Duration
	silent   atomic.Bool  // that is why the session closed
}

type newMux func(io.ReadWriteCloser, *yamux.Config) (*yamux.Session, error)

// newSession closes itself when conn ends, or has been silent for patience.
func newSession(conn io.ReadWriter, patience time.Duration, side newMux, stream func(*yamux.Session) (net.Conn, error)) (s *session, err error) {
	s = new(session)
	s.patience.Store(int64(patience))
	// Closing has to cut reads and writes short, which standard streams do not allow.
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		_, _ = io.Copy(far, listener{conn, &s.heard})
	}()
	go func() { _, _ = io.Copy(conn, far) }()

	config := yamux.DefaultConfig()
	config.AcceptBacklog, config.MaxStreamWindowSize, config.LogOutput = procs.MaxProcesses, 1<<20, io.Discard
	config.EnableKeepAlive, config.ConnectionWriteTimeout = false, math.MaxInt64 // watch does better
	config.StreamOpenTimeout, config.StreamCloseTimeout = 0, 0
	if s.Session, err = side(near, config); err != nil {
		return nil, err
	}
	go s.watch()
	for _, conn := range []*net.Conn{&s.orders, &s.program, &s.input, &s.output, &s.errors} {
		if *conn, err = stream(s.Session); err != nil {
			_ = s.Close()
			return nil, s.loss()
		}
	}
	s.encoder, s.decoder = gob.NewEncoder(s.orders), gob.NewDecoder(s.orders)
	return s, nil
}

// A listener notes that bytes have come.
type listener struct {
	from  io.Reader
	heard *atomic.Bool
}

func (l listener) Read(p []byte) (int, error) {
	defer l.heard.Store(true)
	return l.from.Read(p)
}

// watch counts ticks, not time, so that a job which is suspended as a whole goes on.
func (s *session) watch() {
	ticker := time.NewTicker(pingInterval)
	defer ticker.Stop()
	for silence := time.Duration(0); silence < time.Duration(s.patience.Load()); {
		go func() { _, _ = s.Ping() }()
		select {
		case <-s.CloseChan():
			return
		case <-ticker.C:
		}
		if silence += pingInterval; s.heard.Swap(false) {
			silence = 0
		}
	}
	s.silent.Store(true)
	_ = s.Close()
}

// loss says why the session has broken.
func (s *session) loss() error {
	if s.silent.Load() {
		return fmt.Errorf("no answer for %v", time.Duration(s.patience.Load()))
	}
	return errors.New("the connection has closed")
}
