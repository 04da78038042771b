package launch

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"

	"github.com/commopt/commopt/internal/control"
)

// A process is a running rank.
type process struct {
	command *exec.Cmd
	input   io.Closer // rank 0's
	outputs []*relay
	exited  chan struct{}
}

// An exit is how a rank's process ended.
type exit struct {
	rank   int
	status int
	how    string
}

func (e exit) failure(when string) *control.Failure {
	return &control.Failure{Text: fmt.Sprintf("rank %d %s%s", e.rank, e.how, when), Status: max(1, e.status)}
}

func (j *job) start(rank int, exits chan<- exit) (_ *process, err error) {
	seat := j.seat
	seat.Rank = rank
	command := exec.Command(j.binary, j.args...)
	command.Env = slices.Concat(j.environment, seat.Environment())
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
	for _, to := range []*outlet{j.stdout, j.stderr} {
		from, childEnd, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		childEnds = append(childEnds, childEnd)
		p.outputs = append(p.outputs, startRelay(from, to.newVoice()))
	}
	command.Stdout, command.Stderr = childEnds[0], childEnds[1]
	if file := inheritable(j.stdin); rank == 0 && file != nil {
		command.Stdin = file
	} else if rank == 0 && j.stdin != nil {
		childEnd, to, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		childEnds, command.Stdin, p.input = append(childEnds, childEnd), childEnd, to
		go relayInput(to, j.stdin, p.exited)
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = command.Wait() // the state says the same
		killStragglers(command.Process)
		close(p.exited)
		exits <- exitOf(rank, command.ProcessState)
	}()
	return p, nil
}

func exitOf(rank int, state *os.ProcessState) exit {
	if number, name, killed := signalOf(state); killed {
		return exit{rank, 128 + number, fmt.Sprintf("was killed by signal %d (%s)", number, name)}
	}
	return exit{rank, state.ExitCode(), fmt.Sprintf("exited with status %d", state.ExitCode())}
}

func (p *process) kill() { _ = p.command.Process.Kill() }

// finish waits for the process to exit, and for its last output.
func (p *process) finish() {
	<-p.exited
	p.closeStreams()
}

func (p *process) closeStreams() {
	if p.input != nil {
		_ = p.input.Close()
	}
	for _, r := range p.outputs {
		r.finish()
	}
}
