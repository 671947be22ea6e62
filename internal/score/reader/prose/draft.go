package prose

import (
	"slices"
	"strings"
	"unicode"
)

// A draft follows text that the answer offers for someone to send, with no
// quotation marks. A letter runs to its sign-off, and any other for a paragraph.
type draft int

const (
	noDraft draft = iota
	inParagraph
	inLetter
)

// next returns the state that a line is in. The flags say that a lead announces
// the line, that it offers it as a draft, and that a blank line comes before it.
func (d draft) next(line string, announced, offered, gap bool) draft {
	switch {
	case d == inLetter && isSignOff(line):
		return noDraft
	case d == inLetter, (d == inParagraph || announced) && opensLetter(line):
		return inLetter
	case d == inParagraph && !gap, offered && listMarker(line) == 0:
		return inParagraph
	}
	return noDraft
}

// IntroducesDraft reports whether the words before a colon offer a text to send.
func IntroducesDraft(text string) bool {
	const cues = "a draft|the draft|draft message|draft email|draft reply|a template|suggested message|suggested wording|suggested reply|" +
		"could send|can send|could say|could write|could post|can paste|could paste|copy and paste|send yourself|tried to send|would have sent|going to send"
	spaced := " " + strings.Join(lowerWords(text), " ") + " "
	return spaced == " draft " || slices.ContainsFunc(strings.Split(cues, "|"), func(cue string) bool { return strings.Contains(spaced, " "+cue+" ") })
}

func opensLetter(line string) bool {
	words := lowerWords(line)
	return len(words) > 1 && (slices.Contains([]string{"hi", "hello", "dear", "hey"}, words[0]) || words[0] == "subject" && strings.Contains(line, ":"))
}

func isSignOff(line string) bool {
	const mostWords = 3
	words := lowerWords(line)
	return len(words) <= mostWords && slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"best", "regards", "thanks", "thank", "sincerely", "cheers"}, word)
	})
}

func lowerWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}
