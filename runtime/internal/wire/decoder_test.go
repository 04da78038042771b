package wire

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"testing"
)

const ranks = 4

func encode(h Header, payload []byte) []byte {
	var head [HeaderSize]byte
	h.Encode(&head, len(payload))
	return append(head[:], payload...)
}

// An echo encodes again what it is given.
type echo struct {
	stream  []byte
	largest int
}

func (e *echo) Place(h *Header, length int) ([]byte, error) {
	if e.largest = max(e.largest, length); h.Kind == Data {
		return make([]byte, length), nil
	}
	return nil, nil
}

func (e *echo) Handle(f *Frame) error {
	e.stream = append(e.stream, encode(f.Header, f.Payload)...)
	f.Finish()
	return nil
}

// decode feeds a stream in reads of the given size, through Missing where it can.
func decode(stream []byte, readSize int) (*echo, error) {
	e := new(echo)
	d := NewDecoder(ranks, e)
	for len(stream) > 0 {
		var err error
		read := stream[:min(len(stream), readSize)]
		if missing := d.Missing(); len(missing) > 0 && readSize%2 == 0 {
			read = read[:copy(missing, read)]
			err = d.Filled(len(read))
		} else if f := d.Whole(read, nil); f != nil {
			err = e.Handle(f)
		} else {
			err = d.Feed(read)
		}
		if stream = stream[len(read):]; err != nil {
			return e, err
		}
	}
	return e, nil
}

var sample = bytes.Join([][]byte{
	encode(Header{Kind: Eager, Flags: Ready, From: 1, To: 2, Tag: 7, Context: 1 << 63, Type: 8, Size: 8}, []byte("8 bytes!")),
	encode(Header{Kind: Eager, To: 3}, nil),
	encode(Header{Kind: Offer, Flags: Bufferable, To: 1, ID: 1<<32 - 1, Size: 5 << 30}, nil),
	encode(Header{Kind: Accept, From: 1, ID: 9, Size: 300}, nil),
	encode(Header{Kind: Data, To: 1, ID: 9, Size: 1 << 32}, bytes.Repeat([]byte("data"), 75)),
	encode(Header{Kind: Credit, From: 3, Size: 1 << 20}, nil),
	encode(Header{Kind: Bye, From: 3}, nil),
}, nil)

func TestAnyCutGivesTheSameFrames(t *testing.T) {
	for readSize := 1; readSize <= len(sample); readSize++ {
		if e, err := decode(sample, readSize); err != nil || !bytes.Equal(e.stream, sample) {
			t.Fatalf("reads of %d bytes: error %v, frames %x", readSize, err, e.stream)
		}
	}
}

// The example in docs/reference/wire.md. A change here needs a new handshake.Version.
func TestLayoutIsAsDocumented(t *testing.T) {
	h := Header{Kind: Eager, From: 1, To: 2, Tag: 7, Type: NewType("uint8", " uint8 uint8;", 1), Size: 2}
	want := "01000000 02000000 01000000 02000000 07000000 00000000 0000000000000000 01000000da9dfdb8 0200000000000000 6869"
	if got := hex.EncodeToString(encode(h, []byte("hi"))); got != strings.ReplaceAll(want, " ", "") {
		t.Errorf("got %s", got)
	}
}

func TestMalformedFrames(t *testing.T) {
	patched := func(offset int, patch ...byte) []byte {
		frame := encode(Header{Kind: Data}, nil)
		copy(frame[offset:], patch)
		return frame
	}
	for _, test := range []struct {
		want  string
		frame []byte
	}{
		{"unknown kind", patched(0, 0)},
		{"unknown kind", patched(0, byte(Stored+1))},
		{"reserved bits", patched(1, 4)},
		{"reserved bits", patched(3, 1)},
		{"oversized payload", patched(4, 1, 0, 0x10)},
		{"oversized payload", patched(4, 0xff, 0xff, 0xff, 0xff)},
		{"no such rank", patched(8, ranks)},
		{"no such rank", patched(15, 0x80)},
		{"negative tag", patched(19, 0x80)},
		{"oversized message", patched(46, 1)},
		{"oversized message", patched(47, 0x80)},
		{"not the whole message", encode(Header{Kind: Eager, Size: 2}, []byte{1})},
		{"has no payload", encode(Header{Kind: Offer, Size: 1}, []byte{1})},
	} {
		e, err := decode(test.frame, 64)
		if !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), test.want) || e.stream != nil {
			t.Errorf("%x: got %v, want %q", test.frame, err, test.want)
		}
	}
}

func FuzzDecoder(f *testing.F) {
	f.Add(sample, uint8(5))
	f.Add(sample[:HeaderSize+8], uint8(HeaderSize+7))
	f.Add(encode(Header{Kind: Data}, make([]byte, MaxPayload))[:100], uint8(31))
	f.Fuzz(func(t *testing.T, stream []byte, cut uint8) {
		whole, wholeErr := decode(stream, len(stream))
		pieces, piecesErr := decode(stream, 1+int(cut))
		switch {
		case wholeErr != nil && !errors.Is(wholeErr, ErrMalformed):
			t.Errorf("unexpected error %v", wholeErr)
		case (wholeErr == nil) != (piecesErr == nil) || !bytes.Equal(whole.stream, pieces.stream):
			t.Errorf("cutting the stream changed the result: %v, then %v", wholeErr, piecesErr)
		case !bytes.HasPrefix(stream, whole.stream):
			t.Errorf("the frames encode as %x", whole.stream)
		case max(whole.largest, pieces.largest) > MaxPayload:
			t.Error("the decoder asked for more than MaxPayload")
		}
	})
}
