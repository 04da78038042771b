package sequence

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"unicode"

	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLetters bounds a sequence. The table of two such would take 4 TB.
const MaxLetters = 1_000_000

// Pair returns the sequences of two files or, if there are none, two of about n letters that have a common ancestor.
func Pair(paths []string, n int) (a, b []byte, err error) {
	switch {
	case len(paths) == 2:
		if a, err = read(paths[0]); err == nil {
			b, err = read(paths[1])
		}
		return a, b, err
	case len(paths) > 0:
		return nil, nil, errors.New("name two FASTA files, or none")
	case n < 10 || n > MaxLetters:
		return nil, nil, fmt.Errorf("-n has to be from 10 to %d", MaxLetters)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range n {
		letter := "ACGT"[random.IntN(4)]
		switch a = append(a, letter); random.IntN(40) {
		case 0:
		case 1:
			b = append(b, letter, "ACGT"[random.IntN(4)])
		case 2, 3, 4, 5:
			b = append(b, "ACGT"[random.IntN(4)])
		default:
			b = append(b, letter)
		}
	}
	return a, b, nil
}

func read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	letters, line, err := parse(bufio.NewReader(transform.NewReader(f, encodings.BOMOverride(transform.Nop))))
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	return letters, nil
}

// parse returns the one sequence of a FASTA file, in capitals, or the line of an error.
func parse(in *bufio.Reader) (letters []byte, line int, err error) {
	named, skipping, previous := false, false, '\n'
	for line = 1; ; {
		c, _, err := in.ReadRune()
		starts := previous == '\n' || previous == '\r'
		switch {
		case errors.Is(err, io.EOF) && letters == nil:
			return nil, line, errors.New("there is no sequence")
		case errors.Is(err, io.EOF):
			return letters, line, nil
		case err != nil:
			return nil, line, err
		case c == '\n' && previous == '\r':
		case c == '\n' || c == '\r':
			line, skipping = line+1, false
		case skipping || unicode.IsSpace(c):
		case c == '>' && named:
			return nil, line, errors.New("a second sequence starts here; keep one in each file")
		case c == '>' || starts && (c == ';' || c == '#'):
			named, skipping = named || c == '>', true
		case !named:
			return nil, line, errors.New("a FASTA file starts with a line of '>' and a name")
		case c == '*': // ends a protein
		case c > unicode.MaxASCII || !unicode.IsLetter(c):
			return nil, line, fmt.Errorf("%q is no letter of a sequence", c)
		case len(letters) == MaxLetters:
			return nil, line, fmt.Errorf("the sequence has more than %d letters", MaxLetters)
		default:
			letters = append(letters, byte(unicode.ToUpper(c)))
		}
		previous = c
	}
}
