// Package delve runs a job with one of its ranks under Go's debugger.
//
// Delve has the terminal and starts that rank itself, so it needs no right to attach.
// This process starts the other ranks, and is the coordinator of all.
package delve

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/launch/subprocess"
)

//go:embed commands.star
var commands []byte

// Find returns the path of Delve's command.
func Find() (string, error) {
	path, err := exec.LookPath("dlv")
	if err != nil {
		return "", errors.New("dlv, the command of the Delve debugger, is not on PATH. To install it in the folder bin of `go env GOPATH`:\n\n" +
			"\tgo install github.com/go-delve/delve/cmd/dlv@latest")
	}
	return path, nil
}

// A Session is a job to debug.
type Session struct {
	Settings settings.Settings
	Rank     int    // that Delve runs
	Listen   string // if not empty, Delve has no prompt, and waits at this address for an editor
	Delve    string // as [Find] returns it
	Binary   string
	Args     []string
}

// Run returns Delve's exit status, once no rank is left. It keeps its files in dir.
func (s Session) Run(dir string) (status int, err error) {
	// A stopped rank answers nobody: not a heartbeat, and not a rank that opens a channel late.
	s.Settings.Timeout, s.Settings.Topology, s.Settings.Weights = 0, settings.Static, ""
	// Compiled code has several copies of a line in one function, and Delve breaks at only one of them.
	if s.Settings.Mode == settings.Compiled {
		s.Settings.Mode = settings.Batched
	}
	dlv, err := s.command(dir)
	if err != nil {
		return 1, err
	}
	// Ctrl-C is for Delve, which stops the program at it.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	defer signal.Stop(signals)
	terminated, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	if s.Settings.Ranks > 1 {
		j, err := s.startOthers()
		if err != nil {
			return 1, err
		}
		defer j.end()
		dlv.Env = j.environment(s.Rank)
	}
	exited, err := subprocess.Start(dlv)
	if err != nil {
		return 1, err
	}
	select {
	case <-exited:
	case <-terminated.Done():
		_ = dlv.Process.Signal(syscall.SIGTERM) // it may have exited
		<-exited
	}
	if dlv.ProcessState.Exited() {
		return dlv.ProcessState.ExitCode(), nil
	}
	return 1, nil
}

func (s Session) command(dir string) (*exec.Cmd, error) {
	flags := []string{"--headless", "--listen", s.Listen}
	if s.Listen == "" {
		script, first := filepath.Join(dir, "commands.star"), filepath.Join(dir, "init")
		if err := errors.Join(os.WriteFile(script, commands, 0o666), os.WriteFile(first, fmt.Appendln(nil, "source", script), 0o666)); err != nil {
			return nil, err
		}
		flags = []string{"--init", first, "--allow-non-terminal-interactive"}
	}
	dlv := exec.Command(s.Delve, slices.Concat([]string{"exec"}, flags, []string{s.Binary, "--"}, s.Args)...)
	dlv.Env = append(os.Environ(), s.Settings.Environment()...)
	dlv.Stdin, dlv.Stdout, dlv.Stderr = os.Stdin, os.Stdout, os.Stderr
	return dlv, nil
}
