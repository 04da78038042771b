package survey

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/tools/go/analysis"
)

// childMark, in the environment, tells a process that Run started it, and names its temporary folder.
const (
	childMark  = "COMMOPT_LSP_SURVEY"
	tempPrefix = "commopt-lsp-"
)

const (
	// limit ends a survey that will not end by itself.
	limit = 5 * time.Minute
	// grace is how long a survey that is no longer wanted has to stop the go command.
	grace = time.Second
)

// Run starts a command that calls [Child], and hands over its reports as they
// come. It returns when the process has ended.
func Run(ctx context.Context, command []string, job Job, deliver func(Report)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the analysis of %s took more than %v", job.Root, limit))
	defer cancel()
	temp, err := os.MkdirTemp("", tempPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)

	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	// Downloads are gopls's business: a half-typed import must not start one.
	cmd.Env = append(append(os.Environ(), job.Env...), "GOPROXY=off", "GONOPROXY=none", childMark+"="+temp)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	cmd.Cancel, cmd.WaitDelay = in.Close, 2*grace
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = gob.NewEncoder(in).Encode(job) // if the child is gone, Wait says why
	for reports := gob.NewDecoder(out); ; {
		var r Report
		if reports.Decode(&r) != nil {
			break
		}
		deliver(r)
	}
	_, _ = io.Copy(io.Discard, out)
	if err = cmd.Wait(); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return fmt.Errorf("the analysis of %s crashed (%w)\n%.4000s", job.Root, err, stderr.Bytes())
	}
	return nil
}

// Child does a survey and exits, if [Run] started this process. Otherwise it returns.
func Child(checks []*analysis.Analyzer) {
	temp := os.Getenv(childMark)
	if !strings.HasPrefix(filepath.Base(temp), tempPrefix) {
		return
	}
	lowerPriority()
	exit := func(err error) {
		os.RemoveAll(temp) // the parent may be dead
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
	var job Job
	if err := gob.NewDecoder(os.Stdin).Decode(&job); err != nil {
		exit(err)
	}
	// The input ends when the parent cancels the survey, and also when it dies.
	ctx, cancel := context.WithCancel(context.Background())
	s := &surveyor{Job: job, temp: temp}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
		time.AfterFunc(grace, func() { exit(nil) })
		s.loading.Lock() // analyzers do not look at ctx, and need no ending
		exit(nil)
	}()
	reports := gob.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // for an analyzer that prints
	exit(s.run(ctx, checks, func(r Report) error { return reports.Encode(r) }))
}
