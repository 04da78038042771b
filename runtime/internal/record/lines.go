package record

import (
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/commopt/commopt/internal/job/control/profile"
	"github.com/commopt/commopt/runtime/internal/callsite"
)

// A line is a place in the user's code, with this rank's costs.
type line struct {
	profile.Line
	index int
}

// Unwinding costs by the frame, so the near ones are tried first.
const nearFrames, farFrames = 6, 32

type stack [farFrames]uintptr

// maxStacks bounds the cache, which recursion could otherwise fill without end.
const maxStacks = 1 << 12

type lines struct {
	all     []*line
	byPlace map[profile.Place]*line
	byStack map[stack]*line // nil for frames that are none of the user's
}

// caller returns the innermost line of the user's on this goroutine's stack, or nil.
func (r *Recorder) caller() *line {
	const recorders = 3 // Callers, caller, and the method that wants it
	for _, depth := range [...]int{nearFrames, 2 * nearFrames, farFrames} {
		var s stack
		frames := runtime.Callers(recorders, s[:depth])
		r.mu.Lock()
		l := r.lines.at(s, frames)
		r.mu.Unlock()
		if l != nil || frames < depth {
			return l
		}
	}
	return nil
}

func (ls *lines) at(s stack, frames int) *line {
	l, known := ls.byStack[s]
	if !known {
		if ls.byStack == nil || len(ls.byStack) >= maxStacks {
			ls.byStack = make(map[stack]*line)
		}
		if place, ok := placeOf(callsite.At(slices.Clone(s[:frames]))); ok {
			l = ls.of(place)
		}
		ls.byStack[s] = l
	}
	return l
}

func (ls *lines) of(place profile.Place) *line {
	if ls.byPlace[place] == nil {
		if ls.byPlace == nil {
			ls.byPlace = make(map[profile.Place]*line)
		}
		ls.byPlace[place] = &line{*profile.NewLine(place, 1), len(ls.all)}
		ls.all = append(ls.all, ls.byPlace[place])
	}
	return ls.byPlace[place]
}

// blockCalls are the functions of par and rt that run a block, or ask for its data.
var blockCalls = strings.Fields(`For For2 For3 ForEach ForEntries ForLines2 ForLines3 ForTiles ForTiles2 ForTiles3 Wavefront2 Wavefront3
	Block Block2 Block3 BlockEach Link Link2 Link3 Prefetch`)

func placeOf(frames callsite.Stack) (place profile.Place, ok bool) {
	position, call := frames.Entry()
	if call == "Chain" { // which generated code calls, and the block's line is further out
		at := slices.IndexFunc(frames, func(f callsite.Frame) bool { return f.Position == position })
		position, call = frames[at+1:].Entry()
	}
	colon := strings.LastIndexByte(position, ':')
	if colon <= 0 {
		return place, false
	}
	if slices.Contains(blockCalls, call) {
		call = profile.Block
	}
	number, _ := strconv.Atoi(position[colon+1:])
	return profile.Place{File: position[:colon], Line: number, Call: call}, true
}
