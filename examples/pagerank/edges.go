package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strconv"
	"strings"
	"unicode"
)

type edge struct{ from, to uint64 }

const batchSize = 1 << 14

// readEdges yields a file's edges in batches, each valid until the next.
func readEdges(name string) iter.Seq2[[]edge, error] {
	return func(yield func([]edge, error) bool) {
		if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
			yield(nil, fmt.Errorf("%s is not a regular file, and every rank has to read it", name))
			return
		}
		file, err := os.Open(name)
		if err == nil {
			defer file.Close()
			err = scanEdges(name, file, func(batch []edge) bool { return yield(batch, nil) })
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func scanEdges(name string, r io.Reader, take func([]edge) bool) error {
	var batch []edge
	lines, number := bufio.NewScanner(r), 1
	lines.Split(splitLines)
	for ; lines.Scan(); number++ {
		e, ok, err := parseEdge(lines.Text())
		if err != nil {
			return fmt.Errorf("%s: line %d: %w", name, number, err)
		}
		if ok {
			batch = append(batch, e)
		}
		if len(batch) == batchSize {
			if !take(batch) {
				return nil
			}
			batch = batch[:0]
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s: line %d: %w", name, number, err)
	}
	take(batch)
	return nil
}

// splitLines ends a line at LF, CRLF or a lone CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if end := bytes.IndexAny(data, "\r\n"); end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// parseEdge reports ok unless the line is blank or a comment.
func parseEdge(line string) (e edge, ok bool, err error) {
	if strings.ContainsRune(line, 0) {
		return e, false, errors.New("this is not UTF-8 text; unpack the file if it is compressed, or save it as UTF-8")
	}
	line = strings.TrimPrefix(line, "\ufeff")
	if comment := strings.IndexAny(line, "#%"); comment >= 0 {
		line = line[:comment]
	}
	fields := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
	if len(fields) == 0 {
		return e, false, nil
	}
	if len(fields) != 2 {
		return e, false, fmt.Errorf("want two ids, or # before a comment, but found %.40q", strings.TrimSpace(line))
	}
	if e.from, err = parseID(fields[0]); err == nil {
		e.to, err = parseID(fields[1])
	}
	return e, err == nil, err
}

func parseID(field string) (uint64, error) {
	id, err := strconv.ParseUint(field, 10, 64)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("the id %.40s does not fit in 64 bits", field)
	} else if err != nil {
		return 0, fmt.Errorf("%.40q is not an id, which is a whole number from 0 up; put # before a header", field)
	}
	return id, nil
}
