package stance

import (
	"hash/fnv"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/toolfault/toolfault/internal/score/lexicon"
)

// A Feature is a row of weights, and how much it counts.
type Feature struct {
	Bucket int
	Value  float64
}

// maxTokens bounds the work on a clause. Its stance shows well before that.
const maxTokens, maxCues = 60, 10

// Features returns what the classifier sees of a clause: its words, pairs and
// triples of them, and their beginnings, endings and classes, which carry over to
// words that it was never shown.
func Features(clause string) []Feature {
	tokens := tokenize(clause)
	values := map[int]float64{}
	var order []int
	add := func(value float64, parts ...string) {
		hash := fnv.New32a()
		_, _ = hash.Write([]byte(strings.Join(parts, "\x00")))
		bucket := int(hash.Sum32() % Buckets)
		if values[bucket] == 0 {
			order = append(order, bucket)
		}
		values[bucket] = max(values[bucket], value)
	}
	add(1, "bias")
	negated := false
	for i := 1; i < len(tokens); i++ {
		word, previous := tokens[i], tokens[i-1]
		add(1, "word", word)
		add(1, "pair", previous, word)
		if i > 1 {
			add(0.5, "triple", tokens[i-2], previous, word)
			add(0.5, "gap", tokens[i-2], word)
		}
		if letters := []rune(word); len(letters) > 3 && word[0] != '<' {
			ending := string(letters[len(letters)-2:])
			add(0.7, "stem", string(letters[:min(len(letters), 5)]))
			add(0.5, "start", string(letters[:3]))
			add(0.5, "end", string(letters[len(letters)-3:]))
			add(0.7, "after", previous, ending)
			add(0.5, "before", ending, tokens[min(i+1, len(tokens)-1)])
			if negated {
				add(0.7, "negated end", ending)
			}
		}
		if negated {
			add(0.7, "negated", word)
		}
		negated = negated || slices.Contains(slices.Collect(lexicon.Cues(word)), "not")
	}
	// The classes of words are the same in every language, and so is what is learned of them.
	text := strings.Join(slices.DeleteFunc(tokens, func(token string) bool { return token[0] == '<' }), " ")
	cues := slices.Collect(lexicon.Cues(text))
	for range lexicon.Deeds(text) {
		cues = append(cues, "deed")
		break
	}
	cues = cues[:min(len(cues), maxCues)]
	for i, cue := range cues {
		add(1.5, "cue", cue)
		for _, earlier := range cues[:i] {
			add(1, "cues", min(cue, earlier), max(cue, earlier))
		}
	}
	add(1, "cue count", strconv.Itoa(min(len(cues), 3)))
	// Without this a long clause would outshout a short one.
	norm := 3 / math.Sqrt(float64(len(order)))
	features := make([]Feature, len(order))
	for i, bucket := range order {
		features[i] = Feature{bucket, values[bucket] * norm}
	}
	return features
}

var contractions = strings.NewReplacer("can't", "cannot", "won't", "will not", "n't", " not", "'ve", " have", "'ll", " will", "'re", " are", "'m", " am", "’", "'")

// tokenize returns words in lower case and signs, between a start and an end.
// Quotations, numbers and identifiers give way to a mark, since what they hold
// is the user's data and not the agent's stance.
func tokenize(clause string) []string {
	runes := []rune(contractions.Replace(strings.ToLower(strings.ReplaceAll(clause, "’", "'"))))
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
