// Package mpi owns the transport over the MPI that a site has installed, and so
// over whatever network that drives. It is empty without the build tag mpi,
// which needs cgo and an MPI compiler as CC.
//
// MPI only moves frames: matching, collectives and flow control stay in the
// node, so a program behaves as it does over any other transport.
//
// A frame that fits in a slot is one MPI message, and lands in one of a few
// receives that are always posted. Of a longer frame only the lead goes that
// way. Its body follows under another tag, and is received where it belongs.
package mpi
