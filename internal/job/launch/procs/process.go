package procs

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"

	"github.com/commopt/commopt/internal/job/control/rendezvous"
	"github.com/commopt/commopt/internal/job/launch/console"
	"github.com/commopt/commopt/internal/job/launch/subprocess"
)

// A process is a running rank.
type process struct {
	command *exec.Cmd
	input   io.Closer // rank 0's
	outputs []*console.Relay
	exited  chan struct{}
}

func (g *Group) start(rank int, work Work, streams Streams, exited func(Exit)) (err error) {
	command := exec.Command(work.Binary, work.Args...)
	command.Args[0] = cmp.Or(work.Name, work.Binary)
	command.Env = slices.Concat(os.Environ(), work.Environment, rendezvous.Environment(rank, work.Coordinator))
	isolate(command)
	p := &process{command: command, exited: make(chan struct{})}

	var childEnds []*os.File
	defer func() {
		for _, end := range childEnds {
			_ = end.Close()
		}
		if err != nil {
			p.closeStreams()
		}
	}()
	for _, to := range []*console.Outlet{streams.Output, streams.Errors} {
		relay, childEnd, err := to.Relay()
		if err != nil {
			return err
		}
		childEnds, p.outputs = append(childEnds, childEnd), append(p.outputs, relay)
	}
	command.Stdout, command.Stderr = childEnds[0], childEnds[1]
	if file := console.Inheritable(streams.Input); rank == 0 && file != nil {
		command.Stdin = file
	} else if rank == 0 && streams.Input != nil {
		childEnd, to, err := os.Pipe()
		if err != nil {
			return err
		}
		childEnds, command.Stdin, p.input = append(childEnds, childEnd), childEnd, to
		console.Feed(to, streams.Input)
	}
	waited, err := subprocess.Start(command)
	if err != nil {
		return err
	}
	g.groups.Add(command.Process.Pid)
	g.processes = append(g.processes, p)
	go func() {
		defer close(p.exited)
		<-waited
		killStragglers(command.Process)
		g.groups.Drop(command.Process.Pid)
		if !g.abandoned.Load() {
			exited(exitOf(rank, command.ProcessState))
		}
	}()
	return nil
}

func exitOf(rank int, state *os.ProcessState) Exit {
	if number, name, killed := signalOf(state); killed {
		return Exit{rank, 128 + number, fmt.Sprintf("was killed by signal %d (%s)", number, name)}
	}
	return Exit{rank, state.ExitCode(), fmt.Sprintf("exited with status %d", state.ExitCode())}
}

func (p *process) closeStreams() {
	if p.input != nil {
		_ = p.input.Close()
	}
	var finishing sync.WaitGroup // each may wait for a stray writer
	for _, r := range p.outputs {
		finishing.Go(r.Finish)
	}
	finishing.Wait()
}
