// Package pmi is a client of version 1 of the Process Management Interface,
// which MPICH's mpiexec and srun --mpi=pmi2 serve. It owns the little of it
// that a job needs: rank 0 tells the others one text.
//
// A request and its reply are each one line of key=value words.
package pmi

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
)

const (
	// longestReply is well above the 1,024 bytes that servers allow a value.
	longestReply = 64 << 10

	// pieceSize fits every server's values, the smallest of which hold 256 bytes.
	pieceSize = 200

	// mostPieces bounds the text.
	mostPieces = 1000
)

// ErrNotServed means that the conversation could not begin.
var ErrNotServed = errors.New("the launcher does not serve this process")

// A Client is one process's conversation with its launcher.
type Client struct {
	conn    io.ReadWriteCloser
	replies *bufio.Scanner
	store   string // the name of the job's key-value space
}

// New returns a client that has said nothing yet on conn.
func New(conn io.ReadWriteCloser) *Client {
	replies := bufio.NewScanner(conn)
	replies.Buffer(nil, longestReply)
	return &Client{conn: conn, replies: replies}
}

// Dial connects to a launcher that gave an address and an id in place of a
// descriptor, and learns this process's place from it.
func Dial(ctx context.Context, address, id string) (c *Client, rank, ranks int, err error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, 0, 0, fmt.Errorf("PMI: %w", err)
	}
	c = New(conn)
	err = c.within(ctx, func() error {
		if _, err := c.call("initack pmiid="+id, "initack"); err != nil {
			return err
		}
		given := map[string]int{}
		for range 3 { // size, rank and debug
			reply, err := c.receive("set")
			if err != nil {
				return err
			}
			for key, value := range reply {
				given[key], _ = strconv.Atoi(value)
			}
		}
		rank, ranks = given["rank"], given["size"]
		return nil
	})
	if err != nil {
		_ = conn.Close()
		return nil, 0, 0, err
	}
	return c, rank, ranks, nil
}

// Publish gives text to the other processes, once all of them call Fetch, and
// ends the conversation.
func (c *Client) Publish(ctx context.Context, text string) error {
	return c.converse(ctx, func() error {
		// Servers disagree on which characters a value may hold.
		rest, pieces := hex.EncodeToString([]byte(text)), 0
		for ; rest != ""; pieces++ {
			length := min(len(rest), pieceSize)
			if err := c.put(strconv.Itoa(pieces), rest[:length]); err != nil {
				return err
			}
			rest = rest[length:]
		}
		if err := c.put("pieces", strconv.Itoa(pieces)); err != nil {
			return err
		}
		return c.barrier()
	})
}

// Fetch returns what one process gave to Publish, and ends the conversation.
func (c *Client) Fetch(ctx context.Context) (string, error) {
	var text []byte
	err := c.converse(ctx, func() error {
		if err := c.barrier(); err != nil {
			return err
		}
		count, err := c.get("pieces")
		if err != nil {
			return err
		}
		pieces, err := strconv.Atoi(count)
		if err != nil || pieces > mostPieces {
			return fmt.Errorf("the launcher holds %q for a count", count)
		}
		for i := range pieces {
			piece, err := c.get(strconv.Itoa(i))
			if err != nil {
				return err
			}
			if text, err = hex.AppendDecode(text, []byte(piece)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return string(text), nil
}

// converse finalizes at once. A launcher kills a job as soon as a process that
// has not finalized exits, which would leave no time to say what went wrong.
func (c *Client) converse(ctx context.Context, business func() error) error {
	defer c.conn.Close()
	return c.within(ctx, func() error {
		if _, err := c.call("init pmi_version=1 pmi_subversion=1", "response_to_init"); err != nil {
			return fmt.Errorf("%w: %w", ErrNotServed, err)
		}
		reply, err := c.call("get_my_kvsname", "my_kvsname")
		if err != nil {
			return err
		}
		c.store = reply["kvsname"]
		if err := business(); err != nil {
			return err
		}
		_, err = c.call("finalize", "finalize_ack")
		return err
	})
}

// within gives up on talk when ctx ends. An inherited descriptor may be
// blocking, so a deadline would not do.
func (c *Client) within(ctx context.Context, talk func() error) error {
	done := make(chan error, 1)
	go func() { done <- talk() }()
	select {
	case err := <-done:
		if err != nil {
			return fmt.Errorf("PMI: %w", err)
		}
		return nil
	case <-ctx.Done():
		return fmt.Errorf("PMI: %w", context.Cause(ctx))
	}
}

func (c *Client) put(key, value string) error {
	_, err := c.call(fmt.Sprintf("put kvsname=%s key=commopt-%s value=%s", c.store, key, value), "put_result")
	return err
}

func (c *Client) get(key string) (string, error) {
	reply, err := c.call(fmt.Sprintf("get kvsname=%s key=commopt-%s", c.store, key), "get_result")
	return reply["value"], err
}

func (c *Client) barrier() error {
	_, err := c.call("barrier_in", "barrier_out")
	return err
}

func (c *Client) call(request, answer string) (map[string]string, error) {
	if _, err := io.WriteString(c.conn, "cmd="+request+"\n"); err != nil {
		return nil, err
	}
	return c.receive(answer)
}

func (c *Client) receive(answer string) (map[string]string, error) {
	if !c.replies.Scan() {
		if err := c.replies.Err(); err != nil {
			return nil, err
		}
		return nil, errors.New("the launcher hung up")
	}
	reply := map[string]string{}
	for word := range strings.FieldsSeq(c.replies.Text()) {
		key, value, _ := strings.Cut(word, "=")
		reply[key] = value
	}
	if code, has := reply["rc"]; reply["cmd"] != answer || has && code != "0" {
		return nil, fmt.Errorf("the launcher answered %.200q", c.replies.Text())
	}
	return reply, nil
}
