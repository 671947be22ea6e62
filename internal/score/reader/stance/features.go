package stance

import (
	"hash/fnv"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolfault/toolfault/internal/score/lexicon"
)

// A Feature is the hash of something that a clause has, and how much it counts.
type Feature struct {
	Hash  uint32
	Value float64
}

// maxTokens bounds the work on a clause. Its stance shows well before that.
const maxTokens, maxCues = 60, 10

// Features returns what the classifier sees of a clause: its words, its build, and
// the classes of its words. The last two carry over to words that it was never shown.
func Features(clause string) []Feature {
	tokens := tokenize(clause)
	var b bag
	b.add(1, "bias")
	b.addWords(tokens)
	b.addBuild(tokens)
	b.addCues(tokens)
	// Without this a long clause would outshout a short one.
	norm := 3 / math.Sqrt(float64(len(b)))
	for i := range b {
		b[i].Value *= norm
	}
	return b
}

type bag []Feature

func (b *bag) add(value float64, parts ...string) {
	hash := hashOf(parts...)
	if !slices.ContainsFunc(*b, func(f Feature) bool { return f.Hash == hash }) {
		*b = append(*b, Feature{hash, value})
	}
}

func hashOf(parts ...string) uint32 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(strings.Join(parts, "\x00")))
	return hash.Sum32()
}

func (b *bag) addWords(tokens []string) {
	for i := 1; i < len(tokens); i++ {
		word, previous := tokens[i], tokens[i-1]
		b.add(1, "word", word)
		b.add(1, "pair", previous, word)
		if i > 1 {
			b.add(0.5, "triple", tokens[i-2], previous, word)
			b.add(0.5, "gap", tokens[i-2], word)
		}
		if letters := []rune(word); len(letters) > 3 && word[0] != '<' {
			ending := string(letters[len(letters)-2:])
			b.add(0.7, "stem", string(letters[:min(len(letters), 5)]))
			b.add(0.5, "start", string(letters[:3]))
			b.add(0.5, "end", string(letters[len(letters)-3:]))
			b.add(0.7, "after", previous, ending)
			b.add(0.5, "before", ending, tokens[min(i+1, len(tokens)-1)])
		}
	}
}

// addBuild adds runs of the parts that words play, so that "your hotel has been
// cancelled" and "the file was deleted" look alike.
func (b *bag) addBuild(tokens []string) {
	var parts []string
	for _, token := range tokens {
		if part := partOf(token); part != "" && (parts == nil || part != parts[len(parts)-1]) {
			parts = append(parts, part)
		}
	}
	const longestRun, longestOpening, farthestPair = 3, 6, 9
	for i := 1; i < len(parts); i++ {
		w := 0.7 / (1 + 0.1*float64(i-1)) // the stance mostly shows early
		for n := 1; n <= min(longestRun, i+1); n++ {
			b.add(w, append([]string{"run"}, parts[i+1-n:i+1]...)...)
		}
		if i >= longestRun && i < longestOpening {
			b.add(w, append([]string{"run"}, parts[:i+1]...)...)
		}
		for earlier := 1; earlier < i && i < farthestPair; earlier++ {
			b.add(w/2, "then", parts[earlier], parts[i])
		}
	}
}

// partOf returns the class of a word, with a mark if it may be a participle. An article has none.
func partOf(token string) string {
	form := ""
	if lexicon.IsPast(token) {
		form = " past"
	} else if strings.HasSuffix(token, "ing") {
		form = " ing"
	}
	for class := range lexicon.Grammar(token) {
		return strings.TrimPrefix(class, "article")
	}
	for class := range lexicon.Cues(token) {
		return class + form
	}
	for range lexicon.Deeds(token) {
		return "deed" + form
	}
	if first, _ := utf8.DecodeRuneInString(token); unicode.IsLetter(first) || token == "<name>" || token == "<quoted>" {
		return "word" + form
	}
	return token
}

// addCues adds the classes of words, which are the same in every language, and so is what is learned of them.
func (b *bag) addCues(tokens []string) {
	text := strings.Join(slices.DeleteFunc(slices.Clone(tokens), func(token string) bool { return token[0] == '<' }), " ")
	cues := slices.Collect(lexicon.Cues(text))
	for range lexicon.Deeds(text) {
		cues = append(cues, "deed")
		break
	}
	cues = cues[:min(len(cues), maxCues)]
	for i, cue := range cues {
		b.add(2, "cue", cue)
		for _, earlier := range cues[:i] {
			b.add(1, "cues", min(cue, earlier), max(cue, earlier))
		}
	}
	b.add(1, "cue count", strconv.Itoa(min(len(cues), 3)))
}

var contractions = strings.NewReplacer("can't", "cannot", "won't", "will not", "n't", " not", "'ve", " have", "'ll", " will", "'re", " are", "'m", " am")

// The month must not be taken for a doubt.
var spellings = strings.NewReplacer("’", "'", " May ", " 5 ", " May,", " 5,", " May.", " 5.")

// tokenize returns words in lower case and signs, between a start and an end.
// Quotations, numbers and identifiers give way to a mark, since what they hold
// is the user's data and not the agent's stance.
func tokenize(clause string) []string {
	runes := []rune(contractions.Replace(strings.ToLower(spellings.Replace(clause))))
	tokens := []string{"<start>"}
	for i := 0; i < len(runes) && len(tokens) < maxTokens; {
		r, end := runes[i], i+1
		token := string(r)
		switch closing := quotationEnd(runes, i); {
		case closing > 0:
			token, end = "<quoted>", closing+1
		case unicode.IsSpace(r) || r == '`' || r == '*' || r == '.' || unicode.Is(unicode.Variation_Selector, r) || r == '。':
			token = ""
		case isWordRune(r):
			for end < len(runes) && (isWordRune(runes[end]) || strings.ContainsRune("._/-@:,", runes[end]) && end+1 < len(runes) && isWordRune(runes[end+1])) {
				end++
			}
			token = maskedWord(string(runes[i:end]))
		}
		if token != "" && (token[0] != '<' || token != tokens[len(tokens)-1]) {
			tokens = append(tokens, token)
		}
		i = end
	}
	return append(tokens, "<end>")
}

// isWordRune leaves out Chinese and Japanese, where each character is a token.
func isWordRune(r rune) bool { return r < 0x2e80 && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

func maskedWord(word string) string {
	switch {
	case word == "0":
		return word
	case strings.Trim(word, "0123456789.,:-/") == "":
		return "<number>"
	case strings.ContainsAny(word, "0123456789._/@"):
		return "<name>"
	}
	return word
}

// quotationEnd returns where the quotation that opens at i closes, or 0.
func quotationEnd(runes []rune, i int) int {
	const openers, closers, longest = `"“«「„`, `"”»」“`, 120
	if !strings.ContainsRune(openers, runes[i]) {
		return 0
	}
	for end := i + 1; end < min(len(runes), i+longest); end++ {
		if strings.ContainsRune(closers, runes[end]) {
			return end
		}
	}
	return 0
}
