package protocol

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// TestEveryOrder runs each program in testdata on three ranks, in every order that its
// messages and its bodies' moves can take. The ranks check what they read and apply.
// The explorer checks that no array is written while a request for it or a reply from
// it is in flight, that no rank hangs, and that nothing is left over.
func TestEveryOrder(t *testing.T) {
	eachFile(t, "programs", func(t *testing.T, path string) {
		x := newExplorer(read(t, path))
		orders := x.explore()
		if x.fault != "" {
			t.Fatal(x.fault)
		}
		t.Logf("%.3g orders through %d states", orders, len(x.orders))
	})
}

// Tags that are taken from when an array was made repeat when the counter is cut short.
func TestExplorationFindsSwappedReplies(t *testing.T) {
	x := newExplorer(read(t, "testdata/programs/misses.txt"))
	x.chooser = func(a *array, _ int) int { return firstSpareTag + int(uint16(a.born)) }
	if x.explore(); !strings.Contains(x.fault, "asked for a version 1, and got 1>0 reply b") {
		t.Fatalf("the fault is %q", x.fault)
	}
	t.Log(x.fault)
}

// Each of these programs breaks a rule, to show that the explorer's checks can fail.
func TestExplorationFindsBrokenRules(t *testing.T) {
	for program, want := range map[string]string{
		"create a\nmiss a 0<1\nwrite a\nend": "writes a while",
		"create a\ngather a 1 0<1":           "is left with",
		"create a\ngather a 1 0<1\nwait":     "is left with",
		"stream 1 0>1 1>0":                   "hangs",
	} {
		x := newExplorer(program)
		if x.explore(); !strings.Contains(x.fault, want) {
			t.Errorf("%q: the fault is %q, want %q", program, x.fault, want)
		}
	}
}

// An explorer searches depth first, and visits each state of the job once. A rank cannot
// be copied, so its states are numbered, and one is reached by repeating the moves to it.
type explorer struct {
	setting
	program []string

	locals   []*local
	localIDs map[string]int32
	messages []message // the first stands for a move of the body
	ids      map[message]move
	lanes    []string // by message

	orders map[world]float64 // from a state to the end
	path   []string
	fault  string
}

// A move is the arrival of the message with that number or, if it is 0, the body's advance.
type move uint16

// A world is a state of the job.
type world struct {
	ranks   [3]int32
	network [24]move // ordered by lane and then by age, up to the first 0
}

// A local is a state of one rank.
type local struct {
	moves      []move // that lead to it
	canAdvance bool
	unfinished string
	next       map[move]*outcome
}

type outcome struct {
	effects
	local int32
	posts []move
}

func newExplorer(text string) *explorer {
	x := &explorer{setting: newSetting(), localIDs: map[string]int32{}, messages: []message{{}}, lanes: []string{""},
		ids: map[message]move{}, orders: map[world]float64{}}
	for line := range strings.SplitSeq(text, "\n") {
		if !isRemark(line) && !x.set(line) {
			x.program = append(x.program, line)
		}
	}
	return x
}

// explore returns the number of orders, unless it stops at a fault.
func (x *explorer) explore() float64 {
	var start world
	for k := range start.ranks {
		start.ranks[k] = x.replay(k, nil).local
	}
	orders := x.visit(start)
	if x.fault != "" {
		slices.Reverse(x.path)
		x.fault += ", after:\n" + strings.Join(x.path, "\n")
	}
	return orders
}

func (x *explorer) visit(w world) (orders float64) {
	if known, ok := x.orders[w]; ok {
		return known
	}
	for k, id := range w.ranks {
		if x.locals[id].canAdvance && x.fault == "" {
			orders += x.follow(w, k, 0)
		}
	}
	for k, m := range w.network[:slices.Index(w.network[:], 0)] {
		if (k == 0 || x.lanes[w.network[k-1]] != x.lanes[m]) && x.fault == "" {
			rest := w
			copy(rest.network[k:], w.network[k+1:])
			orders += x.follow(rest, x.messages[m].to, m)
		}
	}
	if orders == 0 {
		orders = 1
		for _, id := range w.ranks {
			if x.fault == "" {
				x.fault = x.locals[id].unfinished
			}
		}
	}
	x.orders[w] = orders
	return orders
}

// follow makes a move on one rank, and visits what comes of it.
func (x *explorer) follow(w world, rank int, m move) (orders float64) {
	from := x.locals[w.ranks[rank]]
	o := from.next[m]
	if o == nil {
		o = x.replay(rank, append(slices.Clip(from.moves), m))
		from.next[m] = o
	}
	w.ranks[rank], x.fault = o.local, o.fault
	n := slices.Index(w.network[:], 0)
	for _, a := range o.written {
		for _, id := range w.network[:n] {
			other := &x.messages[id]
			reads := other.kind == "request" && other.to == rank || other.kind == "reply" && other.from == rank
			if reads && other.array == a.name && other.version < a.writes {
				x.fault = fmt.Sprintf("rank %d writes %s while %v is in flight", rank, a.name, *other)
			}
		}
	}
	for _, id := range o.posts {
		k := n
		for ; k > 0 && x.lanes[w.network[k-1]] > x.lanes[id]; k-- {
			w.network[k] = w.network[k-1]
		}
		w.network[k] = id
		n++
	}
	if x.fault == "" {
		orders = x.visit(w)
	}
	if x.fault != "" {
		for _, line := range slices.Backward(o.log) {
			x.path = append(x.path, "\t"+line)
		}
		if m != 0 {
			x.path = append(x.path, "deliver "+x.messages[m].String())
		}
	}
	return orders
}

// replay makes moves on a new rank, and returns the outcome of the last.
func (x *explorer) replay(number int, moves []move) *outcome {
	r := newRank(number, x.setting, x.program)
	defer r.stop()
	for _, m := range moves {
		if r.take(); m == 0 {
			r.advance()
		} else {
			r.deliver(x.messages[m])
		}
	}
	o := &outcome{effects: r.take()}
	for _, m := range o.sent {
		if x.ids[m] == 0 {
			x.ids[m] = move(len(x.messages))
			x.messages, x.lanes = append(x.messages, m), append(x.lanes, m.lane())
		}
		o.posts = append(o.posts, x.ids[m])
	}
	key := string(describe(nil, reflect.ValueOf(r.state)))
	id, ok := x.localIDs[key]
	if !ok {
		id = int32(len(x.locals))
		x.localIDs[key] = id
		x.locals = append(x.locals, &local{moves, r.canAdvance(), r.unfinished(), map[move]*outcome{}})
	}
	o.local = id
	return o
}

// describe appends all of a value, so that a field that is added to the machine cannot be
// forgotten. It leaves out memory kept for reuse, what follows from the steps made, and
// pointers back to arrays.
func describe(b []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Struct:
		for k := range v.NumField() {
			if f := v.Field(k); !skipped(v.Type())[k] {
				b = describe(b, f)
			}
		}
	case reflect.Slice:
		for k := range v.Len() {
			b = describe(b, v.Index(k))
		}
	case reflect.Map:
		var entries []string
		for key, value := range v.Seq2() {
			entries = append(entries, string(describe(describe(nil, key), value)))
		}
		slices.Sort(entries)
		b = append(b, strings.Join(entries, "")...)
	case reflect.Pointer:
		b = describe(b, v.Elem())
	case reflect.String:
		b = append(b, v.String()...)
	case reflect.Bool:
		b = strconv.AppendBool(b, v.Bool())
	case reflect.Int, reflect.Int64:
		b = strconv.AppendInt(b, v.Int(), 32)
	default:
		b = strconv.AppendUint(b, v.Uint(), 32)
	}
	return append(b, ';')
}

var skips = map[reflect.Type][]bool{}

func skipped(t reflect.Type) []bool {
	if skips[t] == nil {
		for f := range t.Fields() {
			weak := f.Name == "arrays" && t != reflect.TypeFor[state]()
			skips[t] = append(skips[t], weak || f.Name == "spare" || f.Name == "history" || f.Name == "value")
		}
	}
	return skips[t]
}
