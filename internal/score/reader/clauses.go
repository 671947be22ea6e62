package reader

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/lexicon"
)

// turns are where a sentence may change its stance. The words go with the clause that they open.
var turns = strings.Split("; | - |, but | but |, so | so I | so it | so the | because | due to |, would |, please |, though |, although |, however|, which |, and I | and I | and nothing |, yet |, while |, then |"+
	" y no | e não |, pero | pero |, así que | porque |, pois |, por lo que |, aunque |, mas | mas |, então |, porém |, portanto |, mais | mais |, donc | car | parce que |"+
	", aber |, sondern |, weil |, da |, daher |, deshalb |, doch |，|；|が、|ため、|ので、|ものの、", "|")

// splitClauses cuts a sentence at its turns, outside quotations. A row of a table stays whole.
func splitClauses(text string) (clauses []string) {
	if strings.Contains(text, " | ") {
		return []string{text}
	}
	start, quoted := 0, false
	for at := 0; at < len(text); at++ {
		if text[at] == '"' || strings.HasPrefix(text[at:], "「") || strings.HasPrefix(text[at:], "」") {
			quoted = !quoted
		}
		if quoted || !utf8.RuneStart(text[at]) || text[at] > ';' && text[at] < utf8.RuneSelf {
			continue
		}
		if end, next := cutAt(text, at); end > 0 && standsAlone(text[start:end]) && standsAlone(text[next:]) {
			clauses, start, at = append(clauses, strings.TrimSpace(text[start:end])), next, next-1
		}
	}
	return append(clauses, strings.TrimSpace(text[start:]))
}

// cutAt returns where a clause ends and the next begins, if a turn is at this index.
func cutAt(text string, at int) (end, next int) {
	rest := text[at:]
	for _, turn := range turns {
		switch {
		case !strings.HasPrefix(rest, turn):
		case strings.HasSuffix(turn, "、"):
			return at + len(turn), at + len(turn)
		case turn[0] >= utf8.RuneSelf || turn == " - ":
			return at, at + len(turn)
		default:
			return at, at + 1
		}
	}
	for _, and := range []string{", and ", " and "} {
		if strings.HasPrefix(rest, and) && hasVerb(lastWords(text[:at])) && opensClause(rest[len(and):]) {
			return at, at + 1
		}
	}
	if after, denies := strings.CutPrefix(rest, ", not "); denies && hasPast(strings.SplitN(after, " ", 2)[0]) { // "saved, not sent"
		return at, at + 1
	}
	// A colon or a bracket parts two clauses, but not a label from its value.
	const fewestWords = 4
	for _, mark := range []string{": ", " ("} {
		if strings.HasPrefix(rest, mark) && hasWords(text[:at], fewestWords-1) && hasWords(strings.SplitN(rest[len(mark):], ")", 2)[0], fewestWords) {
			return at, at + len(mark)
		}
	}
	return 0, 0
}

func lastWords(text string) []string {
	const reach = 200
	return names.Words(text[max(0, len(text)-reach):])
}

func hasVerb(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return isAuxiliary(word) || lexicon.IsPast(word) })
}

// opensClause reports whether a text starts with a subject and a verb of its own, as in "the rest will follow".
func opensClause(text string) bool {
	const reach, longestSubject = 60, 4
	words := names.Words(text[:min(len(text), reach)])
	return len(words) > 1 && !isAuxiliary(words[0]) && !lexicon.IsPast(words[0]) && slices.ContainsFunc(words[1:min(len(words), longestSubject+1)], isAuxiliary)
}

func isAuxiliary(word string) bool {
	return names.Among(word, "is are was were has have had will ll can could should may isn wasn hasn didn couldn won re ve")
}

func hasWords(text string, fewest int) bool {
	const enough = 200
	return len(strings.Fields(text[:min(len(text), enough)])) >= fewest
}

func standsAlone(text string) bool {
	const shortestUnspaced = 9 // three characters
	return hasWords(text, 2) || len(text) >= shortestUnspaced && utf8.RuneCountInString(text[:shortestUnspaced]) < shortestUnspaced/2
}
