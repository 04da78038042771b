// Package text reads or generates text in pieces, which can be scanned for words independently.
package text

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"unicode/utf8"
)

const (
	pieceBytes = 256 << 10
	pieceWords = pieceBytes / 16 // of generated text, whose words are shorter than that
	margin     = (MaxLetters + 1) * utf8.UTFMax

	// BufferSize has room for a piece, the character before it, and the rest of its last word.
	BufferSize = utf8.UTFMax + pieceBytes + margin
)

// A Source is some files, or a generated text.
type Source struct {
	paths             []string
	sizes             []int64
	starts            []int // the first piece of each file, and then the number of all
	words, vocabulary int
}

// Open returns the text of some files. If there are none, it has so many words, drawn from a vocabulary by Zipf's law.
func Open(paths []string, words, vocabulary int) (*Source, error) {
	if words < 0 || vocabulary < 1 || vocabulary > math.MaxInt32 {
		return nil, errors.New("-n cannot be negative, and -vocabulary has to be from 1 to 2147483647")
	}
	s := &Source{paths: paths, starts: []int{0}, words: words, vocabulary: vocabulary}
	for k, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, err
		case info.IsDir():
			return nil, fmt.Errorf("%s is a folder; name the files in it", path)
		case !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s cannot be read in pieces; save its text in a file", path)
		}
		s.sizes = append(s.sizes, info.Size())
		s.starts = append(s.starts, s.starts[k]+int((info.Size()+pieceBytes-1)/pieceBytes))
	}
	return s, nil
}

// Pieces returns their number.
func (s *Source) Pieces() int {
	if len(s.paths) == 0 {
		return (s.words + pieceWords - 1) / pieceWords
	}
	return s.starts[len(s.paths)]
}

// Scan returns the words that start in a piece. It keeps the text in a buffer of BufferSize bytes.
func (s *Source) Scan(piece int, buffer []byte) *Scanner {
	if len(s.paths) == 0 {
		text := s.generate(piece, buffer[:0])
		return &Scanner{text: text, end: len(text)}
	}
	after, _ := slices.BinarySearch(s.starts, piece+1)
	file := after - 1
	start := int64(piece-s.starts[file]) * pieceBytes
	before := min(start, utf8.UTFMax)
	words := &Scanner{path: s.paths[file], offset: start - before}
	words.text = buffer[:min(before+pieceBytes+margin, s.sizes[file]-words.offset)]
	if words.err = readAt(words.path, words.text, words.offset); words.err == nil {
		words.limit(int(before), int(before)+pieceBytes)
	}
	return words
}

func readAt(path string, text []byte, offset int64) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.ReadAt(text, offset); err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	return nil
}

// generate makes word k of the vocabulary about 1/k times as common as the first.
func (s *Source) generate(piece int, text []byte) []byte {
	random, scale := rand.New(rand.NewPCG(1, uint64(piece))), math.Log(float64(s.vocabulary)+1)
	for range min(pieceWords, s.words-piece*pieceWords) {
		k := min(int(math.Exp(scale*random.Float64())), s.vocabulary)
		for ; k > 0; k /= 100 { // a syllable for two digits
			text = append(text, "bcdfghjklmnpqrstvwxz"[k%20], "aeiou"[k%100/20])
		}
		text = append(text, ' ')
	}
	return text
}
