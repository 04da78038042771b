// Package mpi owns the transport over the MPI that a site has installed, and so
// over whatever network that drives. It is empty without the build tag mpi,
// which needs cgo and an MPI compiler as CC.
//
// MPI only moves bytes: matching, collectives and flow control stay in the
// node, so a program behaves as it does over any other transport. The frames
// from one rank to another are a stream, cut into MPI messages that land in a
// few receives that are always posted.
//
// MPI is never given Go's memory. It may register a buffer with a network card
// and remember that until libc unmaps the buffer. Go returns pages without
// libc, so the card would go on using pages that the process no longer has.
// Every message is therefore copied through a slot, of which there is a fixed
// number in static memory. A long frame takes several, so that the copies at
// both ends overlap with the transfer.
package mpi
