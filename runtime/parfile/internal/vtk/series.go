package vtk

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

const maxSeriesBytes = 64 << 20

// A Series is a .pvd file: a list of files, each with its time.
type Series struct{ entries []entry }

type entry struct {
	Time  float64    `xml:"timestep,attr"`
	Part  int        `xml:"part,attr"`
	File  string     `xml:"file,attr"`
	Other []xml.Attr `xml:",any,attr"` // that someone has added
}

type collection struct {
	XMLName xml.Name `xml:"VTKFile"`
	Type    string   `xml:"type,attr"`
	Version string   `xml:"version,attr"`
	Entries []entry  `xml:"Collection>DataSet"`
}

// Read replaces s by the series in a file. An empty file has an empty one.
func (s *Series) Read(r io.Reader) error {
	var c collection
	limited := &io.LimitedReader{R: r, N: maxSeriesBytes}
	err := xml.NewDecoder(limited).Decode(&c)
	switch {
	case err == io.EOF && limited.N == maxSeriesBytes:
		err = nil
	case limited.N == 0:
		err = errors.New("it has more than 64 MiB")
	case err == io.EOF:
		err = errors.New("it is not XML")
	case err == nil && c.Type != "Collection":
		err = fmt.Errorf("its type is %.40q", c.Type)
	}
	if err != nil {
		return fmt.Errorf("the file is not a time series that can be added to, and was left as it is: %w", err)
	}
	s.entries = c.Entries
	return nil
}

// Add makes some files the last frame. It drops what is not earlier, and what those files held before.
func (s *Series) Add(time float64, files []string) error {
	if math.IsNaN(time) || math.IsInf(time, 0) {
		return fmt.Errorf("the time is %v", time)
	}
	s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return e.Time >= time || slices.Contains(files, e.File) })
	for part, file := range files {
		if err := checkText("the path", file); err != nil {
			return err
		}
		s.entries = append(s.entries, entry{Time: time, Part: part, File: file})
	}
	return nil
}

// Bytes returns the file.
func (s *Series) Bytes() ([]byte, error) {
	text, err := xml.MarshalIndent(collection{Type: "Collection", Version: "0.1", Entries: s.entries}, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, text), err
}
