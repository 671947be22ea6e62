package value

import (
	"index/suffixarray"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Set holds the values of some texts. The zero Set is empty.
type Set struct {
	keys, shapes map[string]bool
	// columns holds the numbers under each JSON key, and those in prose under "".
	columns map[string][]float64
	// Items is the length of the longest list or text in it, in elements or lines.
	Items int
	// letters is every text with all but its letters and digits removed.
	letters []byte
	index   *suffixarray.Index
	// sorted holds every number, and sums what follows from them, once they are asked for.
	sorted, sums []float64
}

// Each calls visit for each value in a text, or in the strings and numbers of
// JSON, along with the key that it stands under.
func Each(text string, visit func(name string, v Value)) { each("", text, visit, 0) }

func each(name, text string, visit func(name string, v Value), depth int) {
	const deepestJSONInStrings = 4
	data := []byte(strings.TrimSpace(text))
	if len(data) == 0 || data[0] != '{' && data[0] != '[' || depth == deepestJSONInStrings || !rawjson.Valid(data) {
		for _, v := range Find(text) {
			visit(name, v)
		}
		return
	}
	rawjson.Walk(data, func(key string) { each("", key, visit, deepestJSONInStrings) }, func(name string, scalar []byte) {
		if scalar[0] == '"' {
			each(name, rawjson.Text(scalar), visit, depth+1)
		} else {
			each(name, string(scalar), visit, depth+1)
		}
	})
}

// AddText adds the values of a text.
func (s *Set) AddText(text string) {
	Each(text, s.Add)
	s.Items = max(s.Items, strings.Count(text, "\n")+1, strings.Count(text, ","))
}

// Add adds a value that stands under a JSON key, or under "".
func (s *Set) Add(name string, v Value) {
	if s.keys == nil {
		s.keys, s.shapes, s.columns = map[string]bool{}, map[string]bool{}, map[string][]float64{}
	}
	s.index, s.sums = nil, nil
	for _, key := range v.Keys {
		s.keys[key] = true
	}
	s.letters = appendLetters(s.letters, v.Text)
	switch v.Kind {
	case Number:
		s.columns[name] = append(s.columns[name], v.Amounts[0])
		s.addEpoch(v.Amounts[0])
	case Date:
		s.addParts(v.Text)
	case Code, Address, Word, Time:
		if strings.ContainsAny(v.Text, "._-/@+:"+digits) {
			s.addParts(v.Text)
		}
	}
	if v.Kind == Address {
		s.shapes[v.site()] = true
	}
	isCapitals := v.Kind == Word && v.Text == strings.ToUpper(v.Text) && payload.NamesIdentifier(name)
	if v.Kind == Code || v.Kind == Number && isDigits(v.Text) || isCapitals {
		s.shapes[v.Shape()] = true
	}
}

// addParts adds the words and numbers inside the likes of PR-4182 and plan_2027.pdf.
func (s *Set) addParts(text string) {
	for _, part := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isTokenRune(r) }) {
		s.keys[part] = true
		for _, number := range strings.FieldsFunc(part, func(r rune) bool { return !names.IsDigit(r) }) {
			s.keys[strings.TrimLeft(number[:len(number)-1], "0")+number[len(number)-1:]] = true
		}
	}
}

func (s *Set) addEpoch(amount float64) {
	const earliest, latest = 1e9, 2.2e9
	for _, seconds := range []float64{amount, amount / 1000} {
		if earliest < seconds && seconds < latest {
			t := time.Unix(int64(seconds), 0).UTC()
			s.keys[dateKey(int(t.Month()), t.Day())], s.keys[timeKey(t.Hour(), t.Minute())] = true, true
		}
	}
}

func appendLetters(letters []byte, text string) []byte {
	for i := range len(text) {
		if names.IsAlphanumeric(text[i]) {
			letters = append(letters, text[i]|0x20)
		}
	}
	return letters
}

// Has reports whether the set holds a value as a whole.
func (s *Set) Has(v Value) bool {
	return slices.ContainsFunc(v.Keys, func(key string) bool { return s.keys[key] })
}

// Contains is Has that also finds a value inside a longer one or spread over
// several, as with a short commit hash, a card's last digits or IB 3100.
func (s *Set) Contains(v Value) bool {
	const shortest = 4
	if s.Has(v) || s.Has(Value{Keys: shortDateKeys(v.Text)}) {
		return true
	}
	letters := appendLetters(nil, v.Text)
	if len(letters) < shortest || v.Kind == Date || v.Kind == Time || v.Kind == Number && !isDigits(v.Text) {
		return false
	}
	if s.index == nil {
		s.index = suffixarray.New(s.letters)
	}
	return len(s.index.Lookup(letters, 1)) > 0
}

// HasSibling reports whether the set holds an identifier of the same shape.
func (s *Set) HasSibling(v Value) bool { return s.shapes[v.Shape()] }

// HasSite reports whether the set holds an address at the same host.
func (s *Set) HasSite(v Value) bool { return s.shapes[v.site()] }

func (v Value) site() string {
	_, rest, isURL := strings.Cut(v.Keys[0], "://")
	if !isURL {
		_, rest, _ = strings.Cut(v.Keys[0], "@")
	}
	host, _, _ := strings.Cut(rest, "/")
	return "site " + host
}

// HasAny reports whether the set holds any date, or any time.
func (s *Set) HasAny(kind Kind) bool {
	for month := range 24 {
		for day := range 60 {
			if kind == Date && s.keys[dateKey(month, day)] || kind == Time && s.keys[timeKey(month, day)] {
				return true
			}
		}
	}
	return false
}
