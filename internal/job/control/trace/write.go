package trace

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/commopt/commopt/internal/job/control/profile"
)

// Each rank is a process of the trace. Its first thread is tiled with blocks,
// computing and waiting, and each channel that it uses is another, on which
// messages are slices of no length, joined by flows.

// Write writes the logs of a job's ranks. It leaves errors of out to its Flush.
func Write(out *bufio.Writer, logs []*Log) error {
	w := &writer{out: out, channels: make(map[Envelope]Channel), sends: make(map[route][]*message), quoted: make(map[string]string)}
	w.origin = slices.MinFunc(logs, func(a, b *Log) int { return cmp.Compare(a.Start, b.Start) }).Start
	for _, l := range logs {
		for _, c := range l.Channels {
			w.channels[c.Envelope] = c
		}
	}
	arrivals := make([][]message, len(logs))
	sends := w.collectSends(logs)
	for rank, l := range logs {
		arrivals[rank] = w.matchArrivals(rank, l)
	}

	w.lastID = len(logs)
	fmt.Fprint(out, `{"displayTimeUnit":"ns","traceEvents":[`)
	for rank, l := range logs {
		w.pid = rank + 1 // 0 is the kernel's, to Perfetto
		w.metadata("process", w.pid, fmt.Sprint("rank ", rank), rank)
		w.writeSpans(rank, l)
		w.writeMessages(append(sends[rank], arrivals[rank]...))
		sends[rank], arrivals[rank] = nil, nil
	}
	_, err := fmt.Fprint(out, "\n]}\n")
	return err
}

type writer struct {
	out      *bufio.Writer
	origin   time.Duration
	channels map[Envelope]Channel
	sends    map[route][]*message // that no arrival has matched
	quoted   map[string]string

	pid, lastID, lastFlow int
	separator             string
}

// Messages with the same route arrive in the order in which they were sent.
type route struct {
	Envelope
	from, to int
	bytes    int64
}

// A message is one end of a flow.
type message struct {
	Envelope
	at         time.Duration
	bytes      int64
	peer, flow int32 // flow is 0 if the other end was not kept
	sent       bool
}

func (w *writer) collectSends(logs []*Log) [][]message {
	sends := make([][]message, len(logs))
	for rank, l := range logs {
		for e := range l.events() {
			if e.Kind == Sent {
				sends[rank] = append(sends[rank], message{Envelope: e.Envelope, at: e.Start, bytes: e.Bytes, peer: int32(e.Peer), sent: true})
			}
		}
		for k := range sends[rank] {
			m := &sends[rank][k]
			r := route{m.Envelope, rank, int(m.peer), m.bytes}
			w.sends[r] = append(w.sends[r], m)
		}
	}
	return sends
}

func (w *writer) matchArrivals(rank int, l *Log) (arrivals []message) {
	for e := range l.events() {
		if e.Kind != Arrived {
			continue
		}
		m, r := message{Envelope: e.Envelope, at: e.Start, bytes: e.Bytes, peer: int32(e.Peer)}, route{e.Envelope, e.Peer, rank, e.Bytes}
		if queue := w.sends[r]; len(queue) > 0 {
			w.lastFlow++
			// The ranks' clocks agree only to within a reading.
			m.flow, queue[0].flow, m.at = int32(w.lastFlow), int32(w.lastFlow), max(m.at, queue[0].at+1)
			w.sends[r] = queue[1:]
		}
		arrivals = append(arrivals, m)
	}
	return arrivals
}

func (w *writer) writeMessages(messages []message) {
	slices.SortStableFunc(messages, func(a, b message) int { return cmp.Compare(a.at, b.at) })
	threads := make(map[Channel]int)
	for _, m := range messages {
		threads[w.channelOf(m.Envelope)] = 0
	}
	for _, c := range slices.SortedFunc(maps.Keys(threads), func(a, b Channel) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Package, b.Package), cmp.Compare(a.Tag, b.Tag))
	}) {
		threads[c] = w.newThread(c.title())
	}
	for _, m := range messages {
		name, end := "from rank", "flow_in"
		if m.sent {
			name, end = "to rank", "flow_out"
		}
		w.openSlice(threads[w.channelOf(m.Envelope)], "message", fmt.Sprint(name, " ", m.peer), m.at, m.at)
		if m.flow != 0 {
			fmt.Fprintf(w.out, `,"bind_id":"%#x","%s":true`, m.flow, end)
		}
		fmt.Fprintf(w.out, `,"args":{"tag":%d,"bytes":%d}}`, m.Tag, m.bytes)
	}
}

// channelOf returns one value for all the envelopes that share a thread.
func (w *writer) channelOf(e Envelope) Channel {
	c, ok := w.channels[e]
	if !ok {
		c = w.channels[Envelope{e.Context, AnyTag}]
	}
	if c.Package == "" {
		return Channel{Name: cmp.Or(c.Name, "messages")}
	}
	return Channel{Envelope: Envelope{Tag: e.Tag}, Package: c.Package}
}

func (c Channel) title() string {
	if c.Package == "" {
		return c.Name
	}
	return fmt.Sprintf("arc %d of %s", c.Tag, c.Package)
}

// writeSpans tiles the rank's first thread. Waits that do not fit there are
// those of other goroutines, and get further threads.
func (w *writer) writeSpans(rank int, l *Log) {
	var spans []Event
	end := l.End
	if l.Dropped > 0 && l.Full < l.End {
		end = l.Start // what followed the last span is unknown
	}
	for e := range l.events() {
		if e.Kind <= Wait {
			spans, end = append(spans, e), max(end, e.End)
		}
	}
	slices.SortStableFunc(spans, func(a, b Event) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Kind, b.Kind)) })

	w.metadata("thread", w.pid, fmt.Sprint("rank ", rank), 0)
	now, blockEnd := l.Start, l.Start
	computeUntil := func(t time.Duration) {
		for now < t {
			until := t
			if now < blockEnd {
				until = min(t, blockEnd)
			}
			w.openSlice(w.pid, "compute", "compute", now, until)
			fmt.Fprint(w.out, "}")
			now = until
		}
	}
	var others lanes
	for _, e := range spans {
		switch {
		case e.Start < now || e.Start < blockEnd && e.End > blockEnd:
			w.writeSpan(others.place(w, e), l, e)
		case e.Kind == Wait:
			computeUntil(e.Start)
			w.writeSpan(w.pid, l, e)
			now = e.End
		default:
			computeUntil(e.Start)
			w.writeSpan(w.pid, l, e)
			blockEnd = e.End
		}
	}
	computeUntil(end)
	if end < l.End {
		w.openSlice(w.pid, "limit", "not recorded: the trace is full", end, l.End)
		fmt.Fprintf(w.out, `,"args":{"events left out":%d}}`, l.Dropped)
	}
}

// lanes are threads for spans that overlap.
type lanes []struct {
	thread int
	free   time.Duration
}

func (all *lanes) place(w *writer, e Event) (thread int) {
	k := 0
	for k < len(*all) && (*all)[k].free > e.Start {
		k++
	}
	if k == len(*all) {
		*all = append(*all, lanes{{thread: w.newThread("another goroutine")}}...)
	}
	(*all)[k].free = e.End
	return (*all)[k].thread
}

var blockNames = [...]string{Compiled: "block", Batched: "batched block", Prefetch: "prefetch for", Tiles: "chain from"}

func (w *writer) writeSpan(thread int, l *Log, e Event) {
	place := l.Places[e.Place]
	line := fmt.Sprintf("%s:%d", path.Base(place.File), place.Line)
	if e.Kind != Wait {
		name := blockNames[e.Kind]
		if place.Call != profile.Block {
			name = place.Call
		}
		w.openSlice(thread, "block", name+" "+line, e.Start, e.End)
		fmt.Fprint(w.out, "}")
		return
	}
	name := "wait for " + string(l.Causes[e.Cause])
	if c := w.channelOf(e.Envelope); c.Package != "" {
		name = fmt.Sprint("wait for arc ", c.Tag)
	}
	w.openSlice(thread, "wait", name, e.Start, e.End)
	fmt.Fprintf(w.out, `,"args":{"in":%s`, w.quote(place.Call+" at "+line))
	if e.Peer >= 0 {
		fmt.Fprintf(w.out, `,"rank":%d`, e.Peer)
	}
	fmt.Fprint(w.out, "}}")
}

// openSlice writes a complete event but for its closing brace. Times are in
// microseconds, with a tenth of a nanosecond to spare: Perfetto multiplies them
// as floats and rounds down, and drops a slice that then outlasts its parent.
func (w *writer) openSlice(thread int, category, name string, start, end time.Duration) {
	at, length := max(start-w.origin, 0), end-start
	fmt.Fprintf(w.out, `%s{"ph":"X","pid":%d,"tid":%d,"ts":%d.%03d1,"dur":%d.%03d1,"cat":"%s","name":%s`,
		w.next(), w.pid, thread, at/1000, at%1000, length/1000, length%1000, category, w.quote(name))
}

func (w *writer) newThread(name string) (thread int) {
	w.lastID++
	w.metadata("thread", w.lastID, name, w.lastID)
	return w.lastID
}

func (w *writer) metadata(of string, thread int, name string, order int) {
	const event = `%s{"ph":"M","pid":%d,"tid":%d,"name":"%s_%s","args":{"%[5]s":%v}}`
	fmt.Fprintf(w.out, event, w.next(), w.pid, thread, of, "name", w.quote(name))
	fmt.Fprintf(w.out, event, w.next(), w.pid, thread, of, "sort_index", order)
}

func (w *writer) next() string {
	separator := cmp.Or(w.separator, "\n")
	w.separator = ",\n"
	return separator
}

func (w *writer) quote(text string) string {
	if _, ok := w.quoted[text]; !ok {
		quoted, _ := json.Marshal(text)
		w.quoted[text] = string(quoted)
	}
	return w.quoted[text]
}
