// Package hosts owns the lists of -hosts and -hostfile, and which ranks go where.
package hosts

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/commopt/commopt/internal/job/control/settings"
)

// Local names the launcher's own host, which needs no ssh.
const Local = "localhost"

// longestLine has room for LSF's list of a large job.
const longestLine = 1 << 20

// A Host has room for some ranks.
type Host struct {
	Name  string // as ssh takes it
	Slots int
}

// A List names each host once.
type List []Host

// Parse reads a list such as "a,b:4,user@c,[fd00::1]:2", or LSF's "a 4 b 4".
func Parse(text string) (List, error) {
	var b builder
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '\n' }) {
		words, each := strings.Fields(part), 1
		if slices.ContainsFunc(words, isNumber) {
			each = 2
			if !arePairs(words) {
				return nil, fmt.Errorf("cannot tell the hosts from their slots in %.100q: want a:4,b:4, or a number after every host as in LSF's a 4 b 4", part)
			}
		}
		if err := b.addEach(words, each); err != nil {
			return nil, err
		}
	}
	return b.finish()
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

// arePairs reports whether names and numbers take turns, as in LSB_MCPU_HOSTS.
func arePairs(words []string) bool {
	for i, word := range words {
		if isNumber(word) != (i%2 == 1) {
			return false
		}
	}
	return len(words)%2 == 0
}

// isGridEngines recognizes a line of PE_HOSTFILE: HOST SLOTS QUEUE@HOST PROCESSORS.
func isGridEngines(words []string) bool {
	if len(words) != 3 && len(words) != 4 || !isNumber(words[1]) {
		return false
	}
	_, again, found := strings.Cut(words[2], "@")
	return found && (strings.HasPrefix(again+".", words[0]+".") || strings.HasPrefix(words[0], again+"."))
}

// ReadFile reads a host a line: NAME, NAME:4, NAME 4 or NAME slots=4. A line
// may also be LSF's NAME 4 NAME 4.
func ReadFile(path string) (List, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return read(path, file)
}

func read(path string, text io.Reader) (List, error) {
	var b builder
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, longestLine)
	for number := 1; lines.Scan(); number++ {
		if strings.Contains(strings.TrimRight(lines.Text(), "\r"), "\r") && !strings.Contains(lines.Text(), "\x00") { // a comment would hide all that follows
			return nil, fmt.Errorf("%s:%d: a line ends in a carriage return alone; save the file with Unix line ends", path, number)
		}
		line, _, _ := strings.Cut(strings.TrimPrefix(lines.Text(), "\ufeff"), "#")
		words := strings.Fields(line)
		each := max(1, len(words))
		if isGridEngines(words) {
			words = words[:2]
		} else if arePairs(words) {
			each = 2
		}
		if err := b.addEach(words, each); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	list, err := b.finish()
	if lines.Err() != nil {
		err = lines.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return list, nil
}

type builder struct {
	list  List
	index map[string]int
}

// addEach adds a host for every so many words.
func (b *builder) addEach(words []string, each int) error {
	for entry := range slices.Chunk(words, each) {
		if err := b.add(entry); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) add(words []string) error {
	host, err := parseEntry(words)
	if err != nil {
		return err
	}
	if i, known := b.index[host.Name]; known {
		b.list[i].Slots += host.Slots
		return nil
	}
	if b.index == nil {
		b.index = map[string]int{}
	}
	b.index[host.Name] = len(b.list)
	b.list = append(b.list, host)
	return nil
}

func (b *builder) finish() (List, error) {
	if b.list == nil {
		return nil, errors.New("no host is named")
	}
	return b.list, nil
}

func parseEntry(words []string) (Host, error) {
	name, counts := splitCount(words[0])
	if name == "" || name[0] == '-' || isNumber(name) || pbsPlace.MatchString(name) || strings.ContainsFunc(name, isOdd) {
		return Host{}, badName(words[0])
	}
	rest := words[1:]
	if len(rest) > 0 && unicode.IsDigit(rune(rest[0][0])) {
		counts, rest = append(counts, rest[0]), rest[1:]
	}
	fallback := "1"
	for word := range strings.FieldsSeq(strings.NewReplacer(" = ", "=", " =", "=", "= ", "=").Replace(strings.Join(rest, " "))) {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "slots":
			counts = append(counts, value)
		case "max_slots", "max-slots": // as for Open MPI
			fallback = value
		default:
			return Host{}, fmt.Errorf("unexpected %.100q after %s: want one host a line, and a number or slots=NUMBER", word, name)
		}
	}
	if len(counts) > 1 {
		return Host{}, fmt.Errorf("%s has two numbers of slots, %.100q and %.100q; a port belongs in ~/.ssh/config or -ssh", name, counts[0], counts[1])
	}
	count := append(counts, fallback)[0]
	slots, err := strconv.Atoi(count)
	if err != nil || slots < 1 || slots > settings.MaxRanks {
		return Host{}, fmt.Errorf("%s cannot have %.100q slots: want 1 to %d", name, count, settings.MaxRanks)
	}
	return Host{name, slots}, nil
}

// pbsPlace is a part of PBS's exec_host, such as a/0+a/1.
var pbsPlace = regexp.MustCompile(`/\d+($|[-+*])`)

func badName(word string) error {
	var hint string
	switch {
	case strings.Contains(word, "\x00"):
		hint = "; save the file as UTF-8"
	case isNumber(word):
		hint = "; slots follow their host, as in a:4"
	case pbsPlace.MatchString(word):
		hint = "; under PBS, give -hostfile $PBS_NODEFILE"
	case strings.Contains(word, "*"):
		hint = "; under LSF, give -hosts \"$LSB_MCPU_HOSTS\""
	case strings.Index(word, "[") > strings.Index(word, "@")+1:
		hint = "; `scontrol show hostnames` spells out Slurm's ranges"
	}
	return fmt.Errorf("%.100q is not a host's name%s", word, hint)
}

// splitCount takes the ":4" off an entry, if it has one, and the brackets off an IPv6 address.
func splitCount(entry string) (name string, count []string) {
	at := strings.LastIndex(entry, "@") + 1
	user, host := entry[:at], entry[at:]
	if _, err := netip.ParseAddr(host); err == nil {
		return entry, nil
	}
	if colon := strings.LastIndex(host, ":"); colon > strings.LastIndex(host, "]") {
		host, count = host[:colon], []string{host[colon+1:]}
	}
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return user + address.String(), count
	}
	if host == "" || strings.Contains(host, ":") {
		return "", count
	}
	return user + host, count
}

func isOdd(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-._@:%+/", r)
}

// Slots returns the sum of the hosts' slots.
func (l List) Slots() (sum int) {
	for _, host := range l {
		sum += host.Slots
	}
	return sum
}

// A Share is the consecutive ranks of one host.
type Share struct {
	Host         string
	First, Count int
}

// Place fills the slots in order, and again from the first while ranks are
// left. A host that gets no rank is left out.
func (l List) Place(ranks int) []Share {
	rounds, extra := ranks/l.Slots(), ranks%l.Slots()
	var shares []Share
	first := 0
	for _, host := range l {
		count := rounds*host.Slots + min(extra, host.Slots)
		shares = append(shares, Share{host.Name, first, count})
		first, extra = first+count, max(0, extra-host.Slots)
	}
	return slices.DeleteFunc(shares, func(s Share) bool { return s.Count == 0 })
}

// Ranks names the share's ranks, for a message.
func (s Share) Ranks() string {
	if s.Count == 1 {
		return fmt.Sprint("rank ", s.First)
	}
	return fmt.Sprintf("rank %d to rank %d", s.First, s.First+s.Count-1)
}
