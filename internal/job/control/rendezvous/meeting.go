package rendezvous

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
	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/reaper"
)

// secretFrom gives a job a secret of its own, so that no rank can join another
// that was given the same. A job without an id is known by its arguments and its folder.
func (p *Placement) secretFrom(given string) string {
	names := p.ids
	if names == nil {
		folder, _ := os.Getwd()
		folder, _ = filepath.EvalSymlinks(folder)
		names = append([]string{folder}, os.Args[1:]...)
	}
	return fmt.Sprintf("%x", derive(given, fmt.Sprintf("job %q", names)))
}

func derive(secret, purpose string) []byte {
	digest := hmac.New(sha256.New, []byte(secret))
	digest.Write([]byte(purpose))
	return digest.Sum(nil)
}

// meetAt takes a folder, or the address at which rank 0 is to listen.
func (m *Member) meetAt(rendezvous string) error {
	m.early = true
	if info, err := os.Stat(rendezvous); err == nil && info.IsDir() {
		// Jobs that share a folder get files of their own.
		path, err := filepath.Abs(filepath.Join(rendezvous, fmt.Sprintf(".commopt-%x", derive(m.Secret, "rendezvous")[:8])))
		m.Store = &note{path: path, secret: m.Secret}
		return err
	}
	_, port, _ := net.SplitHostPort(rendezvous)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || strings.ContainsAny(rendezvous, `/\, `) {
		return fmt.Errorf("%s is %q, which is neither a folder on this host nor HOST:PORT", rendezvousVariable, rendezvous)
	}
	m.Store, m.place = fixed{Addresses: rendezvous, Secret: m.Secret}, rendezvous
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
		n.remove = reaper.Temporary(n.path) // a launcher kills rank 0 as soon as another fails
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
