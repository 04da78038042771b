// Package protocol owns the small part of the Language Server Protocol that the
// proxy looks into: frames, the envelope of a message, a few of its types, URIs,
// and the arithmetic of positions. Everything else passes through as bytes.
package protocol

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// MaxFrame is the size of the largest message.
const MaxFrame = 1 << 30

// ReadFrame returns the body of the next message, or io.EOF if there is none.
// After any other error there is no telling where a message starts.
func ReadFrame(r *bufio.Reader) ([]byte, error) {
	length, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	// The buffer grows with what arrives, whatever the header claims.
	body := bytes.NewBuffer(make([]byte, 0, min(length, 1<<20)+bytes.MinRead))
	if n, err := io.CopyN(body, r, length); err != nil {
		return nil, fmt.Errorf("a message ends after %d of its %d bytes: %v", n, length, err)
	}
	return body.Bytes(), nil
}

func readHeader(r *bufio.Reader) (length int64, err error) {
	length = -1
	for started := false; ; {
		raw, err := r.ReadSlice('\n')
		line := strings.TrimSpace(string(raw))
		switch {
		case err == io.EOF && !started && line == "":
			return 0, io.EOF
		case errors.Is(err, bufio.ErrBufferFull):
			return 0, fmt.Errorf("the header %.40q is longer than %d bytes", line, r.Size())
		case err != nil:
			return 0, fmt.Errorf("a message ends in its header, at %.40q: %v", line, err)
		case line == "" && !started:
			continue
		case line == "" && length < 0:
			return 0, errors.New("a message has no Content-Length header")
		case line == "":
			return length, nil
		}
		started = true
		name, value, ok := strings.Cut(line, ":")
		if !ok || strings.ContainsAny(name, `{}[]" `) {
			return 0, fmt.Errorf("%.40q is not a header such as Content-Length", line)
		}
		if strings.EqualFold(name, "Content-Length") {
			if length, err = strconv.ParseInt(strings.TrimSpace(value), 10, 64); err != nil || length < 0 || length > MaxFrame {
				return 0, fmt.Errorf("%.40q does not give a length from 0 to %d", line, MaxFrame)
			}
		}
	}
}

// WriteFrame writes one message, in one piece.
func WriteFrame(w io.Writer, body []byte) error {
	header := fmt.Appendf(make([]byte, 0, len(body)+32), "Content-Length: %d\r\n\r\n", len(body))
	_, err := w.Write(append(header, body...))
	return err
}

// A Message is a request, a response or a notification.
type Message struct {
	ID     json.RawMessage `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Params json.RawMessage `json:"params,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  *Error          `json:"error,omitempty"`
}

// An Error is what a request that failed gets.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// The codes of errors.
const (
	ParseError       = -32700
	InvalidRequest   = -32600
	RequestCancelled = -32800
	RequestFailed    = -32803
)

// Null is JSON's.
var Null = json.RawMessage("null")

// Decode reads the envelope of a message.
func Decode(body []byte) (Message, *Error) {
	var m Message
	err := json.Unmarshal(body, &m)
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return m, &Error{ParseError, "the message is not JSON: " + err.Error()}
	}
	switch {
	case err != nil:
		return m, &Error{InvalidRequest, "the message is not a JSON-RPC object: " + err.Error()}
	case m.Key() == "" && m.ID != nil && !bytes.Equal(m.ID, Null):
		return m, &Error{InvalidRequest, fmt.Sprintf("the id %.40s is neither an integer nor a string", m.ID)}
	case m.ID == nil && m.Method == "":
		return m, &Error{InvalidRequest, "the message has neither a method nor an id"}
	}
	return m, nil
}

// Key is the same for equal ids however they are spelled, and tells 1 from "1".
// It is empty if m has no id.
func (m Message) Key() string {
	if n, err := strconv.ParseInt(string(m.ID), 10, 64); err == nil {
		return strconv.FormatInt(n, 10)
	}
	var text string
	if bytes.HasPrefix(m.ID, []byte(`"`)) && json.Unmarshal(m.ID, &text) == nil {
		return strconv.Quote(text)
	}
	return ""
}

// Encode returns the body of m's frame.
func (m Message) Encode() []byte {
	return JSON(struct {
		Version string `json:"jsonrpc"`
		Message
	}{"2.0", m})
}

// JSON encodes a value that has no way to fail.
func JSON[T any](v T) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// As decodes data, and reports whether it has T's shape.
func As[T any](data json.RawMessage) (v T, ok bool) {
	err := json.Unmarshal(data, &v)
	return v, err == nil
}
