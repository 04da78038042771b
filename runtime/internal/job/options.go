package job

import (
	"io"

	"github.com/commopt/commopt/runtime/internal/config"
)

// An Option changes one setting of Run. Options override the COMMOPT_* variables.
type Option func(*config.Config)

// WithMode chooses how par blocks run.
func WithMode(mode config.Mode) Option { return func(c *config.Config) { c.Mode = mode } }

// An Envelope names a message to WithHold. Its Context is a node.Context.
type Envelope = config.Envelope

// WithHold holds back each message that selects chooses, until a message has
// been delivered, before or after it was sent, for which releases is true.
// Both are called one at a time. A message that is never released hangs the job.
func WithHold(selects func(message Envelope) bool, releases func(held, delivered Envelope) bool) Option {
	return func(c *config.Config) { c.Hold = &config.Hold{Selects: selects, Releases: releases} }
}

// WithStderr sends the report of leaked messages to w.
func WithStderr(w io.Writer) Option { return func(c *config.Config) { c.Stderr = w } }

// WithCores makes ranks wait as they would on a host with so many cores.
func WithCores(cores int) Option { return func(c *config.Config) { c.Cores = cores } }

// WithRingsOnly shares memory as where processes may not copy each other's.
func WithRingsOnly() Option { return func(c *config.Config) { c.RingsOnly = true } }

// WithPortableTCP drives TCP as on the platforms that have no epoll.
func WithPortableTCP() Option { return func(c *config.Config) { c.Portable = true } }
