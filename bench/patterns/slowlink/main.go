// Slowlink runs a rank behind a relay that delays its TCP traffic, both ways. It
// stands between the rank and the launcher, and gives out the relay's address in
// place of the rank's.
//
//	commopt run -n 2 -transport tcp ./bench/patterns/slowlink [-delay D] BINARY [arguments]
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"log"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/control/reach"
	"github.com/commopt/commopt/internal/job/control/rendezvous"
	"github.com/commopt/commopt/internal/job/control/settings"
)

var delay = flag.Duration("delay", time.Millisecond, "how long bytes take, one way")

func main() {
	log.SetFlags(0)
	log.SetPrefix("slowlink: ")
	flag.Parse()
	runtime.GOMAXPROCS(8) // a goroutine that sleeps in the kernel keeps its processor
	err := run(flag.Args())
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		os.Exit(exit.ExitCode())
	} else if err != nil {
		log.Fatal(err)
	}
}

func run(command []string) error {
	job, err := settings.FromEnvironment()
	if err != nil {
		return err
	}
	member, err := rendezvous.Take(&job)
	if err != nil {
		return err
	}
	if member == nil || !member.Led || job.Transport != settings.TCP || len(command) == 0 {
		return errors.New("usage: commopt run -transport tcp slowlink [-delay D] BINARY [arguments]")
	}
	launcher, secret, err := member.Join(job)
	if err != nil {
		return err
	}
	listener, err := listen()
	if err != nil {
		return err
	}
	admit := func(rank net.Conn, _ int) { mediate(rank, launcher) }
	acceptor := reach.NewGate(secret, handshake.Coordinator, job.Network).Open(admit, func(err error) { log.Fatal(err) })
	acceptor.Serve(listener)
	defer acceptor.Close() // waits until the rank's last notice is passed on

	invitation := control.Invitation{Addresses: listener.Addr().String(), Secret: secret}
	cmd := exec.Command(command[0], command[1:]...)
	// Take has removed the number of ranks from the environment.
	cmd.Env = slices.Concat(os.Environ(), job.Environment(), rendezvous.Environment(member.Rank, invitation))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}

func listen() (net.Listener, error) { return net.Listen("tcp", "127.0.0.1:0") }

// mediate passes on orders and notices until either side hangs up.
func mediate(rank net.Conn, launcher *control.Line[control.Order, control.Notice]) {
	go func() {
		defer rank.Close()
		for orders := json.NewEncoder(rank); ; {
			order, err := launcher.ReceiveWithin(0)
			if err != nil {
				return
			}
			_ = orders.Encode(order) // the loop below notices a broken line
		}
	}()
	for notices := json.NewDecoder(rank); ; {
		var notice control.Notice
		if notices.Decode(&notice) != nil {
			return
		}
		if notice.Address.TCP != "" {
			front, err := listen()
			if err != nil {
				log.Fatal(err)
			}
			go relay(front, notice.Address.TCP, *delay)
			notice.Address.TCP = front.Addr().String()
		}
		launcher.Send(notice)
	}
}
