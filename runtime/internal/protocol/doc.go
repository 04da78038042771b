// Package protocol decides when a rank of a par program may answer a request,
// overwrite an array, apply updates and run ahead. It is a state machine with no
// lock, clock, goroutine or I/O: each method of [Machine] is an event, and adds
// what the rank must do about it to a list of [Actions].
//
// Every rank counts its collective steps, and every array counts the phases that
// may have written it. Five rules keep the ranks consistent:
//
//  1. An owner answers a request when it holds the version asked for, and
//     keeps the request until then.
//  2. A rank enters a fence when it will ask no more, has its replies, and its
//     updates are acknowledged.
//  3. An array is overwritten only when every fence behind a request for it is
//     complete. Until then writes go to a shadow or a log.
//  4. Logged updates are applied after the fence that ends their phase.
//  5. Requests that are in flight together have different tags.
//
// A closed transfer, whose traffic every rank can derive, needs no request and
// no fence. Credit alone keeps its sender from running ahead: the receiver returns one
// for every 4 MiB, and the sender stays at most 8 MiB and one message ahead. A rank that
// only reads stays at most 64 fences ahead.
//
// A fence goes up and down a tree of 32 branches, so it costs a rank two messages. It
// carries which arrays were written, and whether any thread lives.
//
// For example, rank 1 reads what rank 0 is still writing, and then rank 0 wants
// to write again:
//
//	rank  event                   actions
//	0     Request, for version 1  none: it holds version 0
//	0     Publish                 Answer rank 1
//	0     Grant, Enter            none: rank 1 may not have its reply
//	1     Grant, Enter            none: one reply is missing
//	1     Replied                 FenceUp to rank 0
//	0     FenceUp                 FenceDown to rank 1; Complete, so it may write
//
// Events come from the rank's body and from its handler, which serves other
// ranks while the body computes. The caller lets one event happen at a time, but
// the two may carry out their actions side by side, each in the order of its list.
// Methods that are said to be the body's own use nothing that the handler's
// events change, so the body may call them at any time.
//
// The scripts in testdata/scripts show one race each, and the programs in
// testdata/programs are run in every order that their messages can take.
package protocol
