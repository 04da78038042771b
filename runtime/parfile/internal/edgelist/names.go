package edgelist

import (
	"regexp"
	"slices"
	"strings"

	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// How surely two names are those of an edge's ends. The more specific pair wins.
const (
	certain  = iota // source and target
	ofNodes         // node1 and node2, u and v, start_node and end_node
	likely          // from_account and to_account, sender and recipient, row and col
	possible        // gene1 and gene2, a and b, start_station and end_station
	vague           // start and end, which are as often times
)

// A family is words for the two ends. Two names are a pair if they are equal but for those.
type family struct {
	words      [2]string
	bare       int  // the tier of a pair that is only the words
	qualified  int  // and of one with more, such as "_account"
	byWord     bool // the word is too short to be looked for inside others
	undirected bool // so the file's order holds
}

const (
	fromWords = "source src from"
	toWords   = "target tgt trg destination dest dst to"
)

var families = []family{
	{words: [2]string{fromWords, toWords}, bare: certain, qualified: likely},
	{words: [2]string{fromWords + " origin orig tail sender", toWords + " head recipient receiver sink"}, bare: likely, qualified: likely},
	{words: [2]string{"follower citing caller payer subject fnode", "followee followed following cited callee payee object tnode"}, bare: likely, qualified: likely},
	{words: [2]string{"row", "column col"}, bare: likely, qualified: possible},
	{words: [2]string{fromWords + " origin tail start", toWords + " head end"}, bare: vague, qualified: possible},
	{words: [2]string{"parent", "child"}, bare: likely, qualified: likely, undirected: true},
	{words: [2]string{"u", "v"}, bare: ofNodes, qualified: possible, byWord: true},
	{words: [2]string{"i", "j"}, bare: likely, qualified: possible, byWord: true},
	{words: [2]string{"s h", "t"}, bare: likely, qualified: possible, byWord: true},
	{words: [2]string{"v", "w"}, bare: likely, qualified: possible, byWord: true},
	{words: [2]string{"1", "2"}, bare: possible, qualified: possible, byWord: true},
	{words: [2]string{"0", "1"}, bare: possible, qualified: possible, byWord: true},
	{words: [2]string{"a", "b"}, bare: possible, qualified: possible, byWord: true, undirected: true},
	{words: [2]string{"x", "y"}, bare: possible, qualified: possible, byWord: true, undirected: true},
}

// These match a name without case or punctuation.
var (
	nodeWords = regexp.MustCompile(`^(n|v|(node|vertex)?(id|name|index|idx)?)$`)
	nouns     = regexp.MustCompile(`^(|user|friend|follower|person|employee|manager|customer|winner|loser|author|actor|character|player|team|gene|tf|protein|word|city|country|airport|station|item|product|movie|page|source|target)(node|vertex)?(id|name)?$`)
	defaults  = regexp.MustCompile(`^(v|x|var|col|column|level)$`) // which R and pandas number
	counter   = regexp.MustCompile(`^(|index|idx|row|rowid|edge|edgeid|fid|objectid|no|nr|key)$`)
	label     = regexp.MustCompile(`^(edge)?(label|type|relation|relationship|predicate|note|comment|description|colou?r)$`)
	timeWords = regexp.MustCompile(`^(t|ts|unixts|epoch|year|month|day|since|until|created|updated|(unix|date)?time(stamp)?|date)$`)
	weights   = []*regexp.Regexp{ // the more specific first
		regexp.MustCompile(`^(edge)?(weights?|wt|w)$`),
		regexp.MustCompile(`^(edge)?(value|cost|distance|length|capacity)$`),
		regexp.MustCompile(`^(edge)?(score|rating|amount|count|strength|data|val|dist)$`),
		regexp.MustCompile(`weight|score$|cost$|^distance|^length`),
	}
)

func isTime(name string) bool {
	return timeWords.MatchString(text.Plain(name)) || slices.ContainsFunc(text.Words(name), func(word string) bool { return len(word) > 2 && timeWords.MatchString(word) })
}

func isID(name string) bool { return slices.Contains(text.Words(name), "id") }

// weightTier returns len(weights) for a name that is not a weight's.
func weightTier(name string) int {
	plain := text.Plain(name)
	for tier, pattern := range weights {
		if pattern.MatchString(plain) {
			return tier
		}
	}
	return len(weights)
}

func isWeight(name string) bool { return weightTier(name) < len(weights) }

// qualifier returns the rest of a name that starts or ends with a word for one end.
func (f family) qualifier(words []string, end int) (rest string, ok bool) {
	plain := strings.Join(words, "")
	for word := range strings.FieldsSeq(f.words[end]) {
		if rest, ok := strings.CutPrefix(plain, word); ok && (!f.byWord || words[0] == word) {
			return rest, true
		}
		if rest, ok := strings.CutSuffix(plain, word); ok && (!f.byWord || words[len(words)-1] == word) {
			return rest, true
		}
	}
	return "", false
}

// endOf returns 0 or 1 for a name that by itself says "from" or "to", and otherwise -1.
func endOf(name string) int {
	for _, f := range []family{families[1], families[4]} {
		for end := range 2 {
			if rest, ok := f.qualifier(text.Words(name), end); ok && len(rest) != 1 && nodeWords.MatchString(rest) {
				return end
			}
		}
	}
	return -1
}

// A pair is two columns that are named as the ends of an edge.
type pair struct {
	ends    [2]int
	tier    int
	evident bool // the names could hardly be those of two vertices
}

// bestPairs returns the most specific pairs whose cells can be vertices.
func bestPairs(names []string, rows []text.Line) (best []pair) {
	const most = 8 // of one kind, which is enough to refuse the file
	words := make([][]string, len(names))
	for k, name := range names {
		if len(name) == 1 || !isTime(name) {
			words[k] = text.Words(name)
		}
	}
	for _, f := range families {
		starts := map[string][]int{}
		for end := range 2 {
			for k := range names {
				rest, ok := f.qualifier(words[k], end)
				key := rest
				if nodeWords.MatchString(rest) && !f.byWord {
					key = ""
				}
				if ok && end == 0 && len(starts[key]) < most {
					starts[key] = append(starts[key], k)
				}
				for _, start := range starts[key] {
					if ok && end == 1 && start != k {
						best = f.pair(start, k, rest, len(words[k])).joinIfBest(best, rows)
					}
				}
			}
		}
	}
	return best
}

func (f family) pair(from, to int, qualifier string, words int) pair {
	p := pair{[2]int{from, to}, f.qualified, !f.byWord && (words > 1 || nouns.MatchString(qualifier))}
	if f.byWord && qualifier != "" {
		p.evident = nouns.MatchString(qualifier) || defaults.MatchString(qualifier)
	}
	if qualifier == "" {
		p.tier = f.bare
	} else if nodeWords.MatchString(qualifier) {
		p.tier = min(f.bare, ofNodes)
	}
	if f.undirected {
		slices.Sort(p.ends[:])
	}
	return p
}

func (p pair) joinIfBest(best []pair, rows []text.Line) []pair {
	switch {
	case len(best) > 0 && p.tier > best[0].tier, p.tier > certain && (!holdsVertices(rows, p.ends[0]) || !holdsVertices(rows, p.ends[1])):
		return best
	case len(best) > 0 && p.tier < best[0].tier:
		return []pair{p}
	case len(best) > 8 || slices.ContainsFunc(best, func(q pair) bool { return q.ends == p.ends }):
		return best
	}
	return append(best, p)
}

// holdsVertices is false for a column that is mostly fractions or dates.
func holdsVertices(rows []text.Line, column int) bool {
	kinds := text.KindsOf(rows, column)
	return kinds[text.Fraction]+kinds[text.Date] <= kinds[text.Whole]+kinds[text.Word]
}
