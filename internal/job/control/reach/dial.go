package reach

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/commopt/commopt/internal/job/control/handshake"
)

const (
	// headStart is how long an address that neither works nor fails keeps the next waiting.
	headStart = 100 * time.Millisecond

	// A listener that hangs up had a full backlog, and is dialed again after
	// pauses that grow: for about ten seconds in all.
	redials      = 48
	longestPause = 512 * time.Millisecond
)

var (
	errNoAnswer = errors.New("no answer")
	errHungUp   = errors.New("the other end hung up")
)

// Dial connects to peer by the first of its addresses that leads to it. The
// error says what became of each.
func (g *Gate) Dial(ctx context.Context, peer int, addresses string) (net.Conn, error) {
	candidates := g.order(strings.Split(addresses, ","))
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type outcome struct {
		index int
		conn  net.Conn
		err   error
	}
	outcomes := make(chan outcome)
	failure := &dialError{addresses: candidates, causes: make([]error, len(candidates))}
	var winner net.Conn
	for started, ended := 0, 0; ended < started || winner == nil && started < len(candidates); {
		if index := started; winner == nil && index < len(candidates) {
			started++
			go func() {
				conn, err := g.persist(ctx, peer, candidates[index])
				outcomes <- outcome{index, conn, err}
			}()
		}
		var overtaken <-chan time.Time
		if started < len(candidates) {
			overtaken = time.After(headStart)
		}
		select {
		case <-overtaken:
		case o := <-outcomes:
			if ended++; o.err == nil && winner == nil {
				_, o.err = o.conn.Write([]byte{chosen})
			}
			if failure.causes[o.index] = o.err; o.err == nil && winner == nil {
				winner = o.conn
				if o.index > 0 {
					g.prefer(candidates[o.index])
				}
				cancel()
			} else if o.conn != nil {
				_ = o.conn.Close()
			}
		}
	}
	if winner == nil {
		return nil, failure
	}
	return winner, nil
}

// persist tries one address, again and again while its listener is too busy.
func (g *Gate) persist(ctx context.Context, peer int, address string) (net.Conn, error) {
	pause := time.Millisecond
	for tries := 0; ; tries++ {
		conn, err := g.try(ctx, peer, address)
		if err = cause(err); err != errHungUp && !errors.Is(err, syscall.EAGAIN) || tries == redials {
			return conn, err
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(rand.N(pause)):
			pause = min(2*pause, longestPause)
		}
	}
}

func (g *Gate) try(ctx context.Context, peer int, address string) (net.Conn, error) {
	network := "tcp"
	if strings.HasPrefix(address, "@") {
		network = "unix"
	}
	dialer := net.Dialer{Timeout: g.connectPatience}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	_ = conn.SetDeadline(time.Now().Add(greetingPatience))
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	greeted, err := g.member.Dial(conn, peer)
	if errors.Is(err, handshake.ErrVersion) {
		_, _ = io.Copy(io.Discard, conn) // the listener hangs up once it has told of that
	}
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	_ = conn.SetDeadline(time.Time{})
	return greeted, nil
}

// cause strips an error of the addresses that package net puts in it.
func cause(err error) error {
	if _, lookup := errors.AsType[*net.DNSError](err); !lookup && isAny(err, os.ErrDeadlineExceeded, context.DeadlineExceeded) {
		return errNoAnswer
	}
	if isAny(err, io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE) {
		return errHungUp
	}
	if operation, ok := err.(*net.OpError); ok {
		err = operation.Err
	}
	if call, ok := err.(*os.SyscallError); ok {
		return call.Err
	}
	return err
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

// A dialError has a cause for each address.
type dialError struct {
	addresses []string
	causes    []error
}

func (e *dialError) Error() string {
	each := make([]string, len(e.causes))
	for i, cause := range e.causes {
		each[i] = e.addresses[i] + ": " + cause.Error()
	}
	return strings.Join(each, "; ")
}

func (e *dialError) Unwrap() []error { return e.causes }
