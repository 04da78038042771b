// Package hydra gives a job under MPICH's mpiexec the time to say which rank
// was killed. It is imported for its effect.
//
// Hydra kills every rank the moment that one dies by a signal, and names the
// wrong process or none. So a process that Hydra has started itself puts a
// shell in between, which passes such a death on a second later.
//
// The package imports only syscall, which has it initialized before os, and so
// before anything that the program would mind doing twice.
package hydra
