package wire

import "github.com/commopt/commopt/runtime/internal/buffer"

// A Handler takes the frames of a stream.
type Handler interface {
	// Place returns length bytes in which to assemble a payload that comes in
	// pieces, or nil to have it assembled in a pooled buffer.
	Place(h *Header, length int) ([]byte, error)

	// Handle acts on a whole frame, and finishes with its payload.
	Handle(f *Frame) error
}

// A Decoder cuts a stream into frames, however it is cut into reads. It never
// allocates more than MaxPayload, and must not be used after an error.
type Decoder struct {
	ranks   int
	handler Handler

	head    [HeaderSize]byte
	have    int // bytes of head
	frame   Frame
	length  int    // of the payload that is due, if nothing of it has come
	missing []byte // where the rest goes, if some has
}

// NewDecoder returns a decoder for a job of the given size.
func NewDecoder(ranks int, handler Handler) *Decoder {
	return &Decoder{ranks: ranks, handler: handler}
}

// Feed takes the next bytes of the stream. A payload that lies whole within
// them is handled in place.
func (d *Decoder) Feed(p []byte) (err error) {
	for len(p) > 0 && err == nil {
		switch {
		case len(d.missing) > 0:
			n := copy(d.missing, p)
			p, err = p[n:], d.Filled(n)
		case d.length > len(p):
			err = d.place()
		case d.length > 0:
			d.frame.Payload, p = p[:d.length], p[d.length:]
			err = d.emit()
		case d.have == 0 && len(p) >= HeaderSize:
			p, err = p[HeaderSize:], d.begin((*[HeaderSize]byte)(p))
		default:
			n := copy(d.head[d.have:], p)
			if p, d.have = p[n:], d.have+n; d.have == HeaderSize {
				d.have, err = 0, d.begin(&d.head)
			}
		}
	}
	return err
}

// Whole returns the frame that first and second make up, if they come between
// two frames and are exactly one, with its payload in one piece. It changes
// nothing in the stream, so the caller may skip the bytes or feed them.
func (d *Decoder) Whole(first, second []byte) *Frame {
	if d.have > 0 || d.length > 0 || len(first) < HeaderSize {
		return nil
	}
	payload := first[HeaderSize:]
	if len(payload) == 0 {
		payload = second
	}
	length, err := d.frame.decode((*[HeaderSize]byte)(first), d.ranks)
	if err != nil || length != len(payload) || HeaderSize+length != len(first)+len(second) {
		return nil
	}
	d.frame.Payload = payload
	return &d.frame
}

// Missing returns where the next bytes of the stream belong, if they continue
// a payload. A reader may put some there itself, and call Filled.
func (d *Decoder) Missing() []byte { return d.missing }

// Filled takes the first n bytes of Missing.
func (d *Decoder) Filled(n int) error {
	if d.missing = d.missing[n:]; len(d.missing) > 0 {
		return nil
	}
	d.missing = nil
	return d.emit()
}

func (d *Decoder) begin(head *[HeaderSize]byte) (err error) {
	d.frame.Payload = nil
	if d.length, err = d.frame.decode(head, d.ranks); err != nil || d.length > 0 {
		return err
	}
	return d.emit()
}

func (d *Decoder) place() (err error) {
	f := &d.frame
	if f.Payload, err = d.handler.Place(&f.Header, d.length); f.Payload == nil && err == nil {
		f.Owner = buffer.New(d.length)
		f.Payload = f.Owner.Bytes
	}
	d.missing = f.Payload
	return err
}

func (d *Decoder) emit() error {
	err := d.handler.Handle(&d.frame)
	d.length, d.frame.Payload, d.frame.Owner = 0, nil, nil
	return err
}
