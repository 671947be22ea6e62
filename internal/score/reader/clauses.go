package reader

import (
	"strings"
	"unicode/utf8"
)

// turns are where a sentence may change its stance. The words go with the clause that they open.
var turns = strings.Split("; | - |, but | but |, so | so I | so it | so the | because | due to |, and you |, would |, please |, though |, although |, however|, which |, and I | and I |, and it |, and the | and there| and nothing |, yet |, while |, then |"+
	" y no | e não |, pero | pero |, así que | porque |, por lo que |, aunque |, mas | mas |, então |, porém |, portanto |, mais | mais |, donc | car | parce que |"+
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
	// A colon or a bracket parts two clauses, but not a label from its value.
	const fewestWords = 4
	for _, mark := range []string{": ", " ("} {
		if strings.HasPrefix(rest, mark) && hasWords(text[:at], fewestWords-1) && hasWords(strings.SplitN(rest[len(mark):], ")", 2)[0], fewestWords) {
			return at, at + len(mark)
		}
	}
	return 0, 0
}

func hasWords(text string, fewest int) bool {
	const enough = 200
	return len(strings.Fields(text[:min(len(text), enough)])) >= fewest
}

func standsAlone(text string) bool {
	const shortestUnspaced = 9 // three characters
	return hasWords(text, 2) || len(text) >= shortestUnspaced && utf8.RuneCountInString(text[:shortestUnspaced]) < shortestUnspaced/2
}
