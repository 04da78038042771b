package control

import (
	"encoding/json"
	"net"
	"sync"
	"time"
)

// A Line carries orders one way and notices the other, as JSON.
type Line[In, Out any] struct {
	conn    net.Conn
	decoder *json.Decoder

	mu      sync.Mutex
	encoder *json.Encoder
}

func newLine[In, Out any](conn net.Conn) *Line[In, Out] {
	return &Line[In, Out]{conn: conn, decoder: json.NewDecoder(conn), encoder: json.NewEncoder(conn)}
}

// Send writes a message. A broken line is left for the receiver to report.
func (l *Line[In, Out]) Send(message Out) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.encoder.Encode(message)
}

// ReceiveWithin waits for the next message; for ever, if patience is zero.
func (l *Line[In, Out]) ReceiveWithin(patience time.Duration) (message In, err error) {
	if patience > 0 {
		_ = l.conn.SetReadDeadline(time.Now().Add(patience))
	}
	err = l.decoder.Decode(&message)
	return message, err
}

// Close hangs up.
func (l *Line[In, Out]) Close() { _ = l.conn.Close() }
