package seating

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/commopt/commopt/internal/atomicfile"
	"github.com/commopt/commopt/internal/control"
	"github.com/commopt/commopt/internal/janitor"
)

// meetAt takes a folder, or the address at which rank 0 is to listen.
func (s *Seat) meetAt(rendezvous, job string) error {
	s.early = true
	if info, err := os.Stat(rendezvous); err == nil && info.IsDir() {
		// Jobs that share a folder, and even a secret, get files of their own.
		name := hmac.New(sha256.New, []byte(s.Secret))
		name.Write([]byte("rendezvous " + job))
		path, err := filepath.Abs(filepath.Join(rendezvous, fmt.Sprintf(".commopt-%x", name.Sum(nil)[:8])))
		s.Board = &note{path: path, secret: s.Secret}
		return err
	}
	_, port, _ := net.SplitHostPort(rendezvous)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || strings.ContainsAny(rendezvous, `/\, `) {
		return fmt.Errorf("%s is %q, which is neither a folder on this host nor HOST:PORT", rendezvousVariable, rendezvous)
	}
	s.Board, s.place = fixed{Addresses: rendezvous, Secret: s.Secret}, rendezvous
	return nil
}

// A note is a file that holds rank 0's addresses, and not the secret. One that
// a killed job has left leads nowhere, and is read again until it is replaced.
type note struct {
	path, secret string
	remove       func() // nil until it is posted
}

func (n *note) Post(_ context.Context, invitation control.Invitation) error {
	if n.remove == nil {
		n.remove = janitor.Temporary(n.path) // a launcher kills rank 0 as soon as another fails
	}
	if err := atomicfile.WriteBytes(n.path, []byte(invitation.Addresses+"\n")); err != nil {
		n.Withdraw()
		return fmt.Errorf("%s: %w", rendezvousVariable, err)
	}
	return nil
}

func (n *note) Read(context.Context) (control.Invitation, error) {
	folder := filepath.Dir(n.path)
	atomicfile.Refresh(n.path)
	text, err := os.ReadFile(n.path)
	addresses := strings.TrimSpace(string(text))
	if errors.Is(err, fs.ErrNotExist) || err == nil && addresses == "" {
		err = fmt.Errorf("rank 0 has left no address in %s: all ranks need to share that folder, and %s", folder, secretVariable)
	}
	return control.Invitation{Addresses: addresses, Secret: n.secret}, err
}

func (n *note) Withdraw() { n.remove() }
