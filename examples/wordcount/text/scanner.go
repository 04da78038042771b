package text

import (
	"fmt"
	"unicode"
	"unicode/utf8"
)

// MaxLetters is how many of a word's characters count.
const MaxLetters = 255

// A Scanner finds the words that start in a stretch of some text.
type Scanner struct {
	path    string
	offset  int64 // of the text, in the file
	text    []byte
	at, end int
	word    []byte
	err     error
}

// ascii has the lower case of each ASCII letter and digit, and 0 for other bytes.
var ascii = func() (lower [256]byte) {
	for r := range rune(utf8.RuneSelf) {
		if inWord(r) {
			lower[r] = byte(unicode.ToLower(r))
		}
	}
	return lower
}()

// inWord is false for spaces, punctuation, emoji and a byte order mark.
func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
}

// limit leaves a character, or a word, that starts before a stretch to the scanner of the one before.
func (s *Scanner) limit(start, end int) {
	if s.end = min(end, len(s.text)); start == 0 {
		return
	}
	for s.at = start - 1; s.at > 0 && !utf8.RuneStart(s.text[s.at]); {
		s.at--
	}
	for s.at < s.end && inWord(s.decode()) {
	}
}

// decode passes a character, and returns it.
func (s *Scanner) decode() rune {
	r, size := utf8.DecodeRune(s.text[s.at:])
	if s.err == nil && (r == 0 || r == utf8.RuneError && size == 1) {
		s.err = fmt.Errorf("%s is not text in UTF-8, at byte %d; save it in that encoding", s.path, s.offset+int64(s.at))
	}
	s.at += size
	return r
}

// Next moves to the next word, and reports whether there is one.
func (s *Scanner) Next() bool {
	s.word = s.word[:0]
	for letters := 0; s.err == nil && s.at < len(s.text); {
		if s.at >= s.end && (letters == 0 || letters >= MaxLetters) {
			break
		}
		switch c := s.text[s.at]; {
		case ascii[c] != 0:
			letters += s.passASCII(MaxLetters - letters)
			continue
		case c != 0 && c < utf8.RuneSelf:
			s.at++
		default:
			if r := s.decode(); inWord(r) {
				if letters++; letters <= MaxLetters {
					s.word = utf8.AppendRune(s.word, unicode.ToLower(r))
				}
				continue
			}
		}
		if letters > 0 {
			break
		}
	}
	return s.err == nil && len(s.word) > 0
}

// passASCII passes some letters and digits, of which the word has room for so many, and returns their number.
func (s *Scanner) passASCII(room int) (n int) {
	word := s.word
	for _, c := range s.text[s.at:] {
		if ascii[c] == 0 {
			break
		} else if n++; n <= room {
			word = append(word, ascii[c])
		}
	}
	s.word, s.at = word, s.at+n
	return n
}

// Word returns the word in lower case. It lasts until the next call of Next.
func (s *Scanner) Word() []byte { return s.word }

// Err returns what has stopped the scanner before the end.
func (s *Scanner) Err() error { return s.err }
