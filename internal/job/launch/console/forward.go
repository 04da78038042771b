package console

import (
	"encoding/binary"
	"io"
	"sync"
	"sync/atomic"
)

// A forwarder sends each write as a voice's number and a length, of four bytes
// each, and then the text. A length of zero closes the voice.
type forwarder struct {
	mu     sync.Mutex
	to     io.Writer
	voices atomic.Uint32
}

// Forward returns an outlet that keeps its voices apart for [Outlet.Receive] at the other end
// of to. Only that end knows whether it has a terminal, and what the other hosts say.
func Forward(to io.Writer) *Outlet { return &Outlet{forward: &forwarder{to: to}} }

type forwardedVoice struct {
	*forwarder
	number uint32
}

func (f *forwarder) newVoice() io.WriteCloser { return forwardedVoice{f, f.voices.Add(1)} }

func (v forwardedVoice) Write(p []byte) (int, error) {
	if len(p) > 0 {
		v.send(p)
	}
	return len(p), nil
}

func (v forwardedVoice) Close() error {
	v.send(nil)
	return nil
}

func (v forwardedVoice) send(text []byte) {
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, v.number), uint32(len(text)))
	v.mu.Lock()
	defer v.mu.Unlock()
	_, _ = v.to.Write(append(header, text...)) // the agent ends if its launcher has gone
}

// Receive passes on what an outlet from [Forward] has written, until that ends.
func (o *Outlet) Receive(from io.Reader) {
	voices := map[uint32]io.WriteCloser{}
	defer func() {
		for _, v := range voices {
			_ = v.Close()
		}
	}()
	for header := make([]byte, 8); ; {
		if _, err := io.ReadFull(from, header); err != nil {
			return
		}
		number, text := binary.BigEndian.Uint32(header), make([]byte, binary.BigEndian.Uint32(header[4:]))
		if voices[number] == nil {
			voices[number] = o.NewVoice()
		}
		length, _ := io.ReadFull(from, text) // the next read fails too
		if _, _ = voices[number].Write(text[:length]); len(text) == 0 {
			_ = voices[number].Close()
			delete(voices, number)
		}
	}
}
