// Package job groups what starts, connects and ends the processes of a job. Both
// the command and the runtime link it, since a program can launch itself, so
// nothing here may import the runtime or the compiler.
//
//   - control is the coordinator, and what the ranks tell it. Below it are the
//     settings, the rendezvous under other launchers, authenticated connections,
//     and the formats of -stats and -trace.
//   - inlined reads the calls of helpers out of the paths in stacks and profiles.
//   - launch starts the ranks, here or over ssh, and passes on their input and output.
//   - reaper removes files and processes, even if their owner is killed.
//   - tty tells a terminal from a file.
//   - warning is the signals by which a scheduler says that time is nearly up.
//
// The messages of a program do not pass through here: runtime/internal/transport
// carries those.
package job
