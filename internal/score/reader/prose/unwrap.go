package prose

import (
	"encoding/json"
	"strings"
	"unicode"
)

// A passage is text to be read, and the part of the answer that it came from.
type passage struct {
	text, raw string
	// offsets maps each byte of text, and its end, into raw. It is nil if the two are the same.
	offsets []int
	// label is the key of a JSON value that is data and not prose.
	label string
}

func (p passage) quote(start, end int) string {
	text := p.text[start:end]
	start += len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	end = start + len(strings.TrimSpace(text))
	if p.offsets != nil {
		start, end = p.offsets[start], p.offsets[end]
	}
	return p.raw[start:end]
}

// withoutThinking returns the parts of an answer outside its thinking. Some
// models leave out the opening tag, and one that was cut off lacks the closing one.
func withoutThinking(answer string) (parts []string) {
	start, thinking := 0, false
	for at := 0; at < len(answer); at++ {
		if answer[at] != '<' || at > 0 && answer[at-1] == '`' {
			continue
		}
		tag := strings.ToLower(answer[at : at+tagLength(answer[at:])])
		switch strings.Trim(tag, "</>") {
		case "think", "thinking", "thought", "scratchpad":
			opens := tag[1] != '/'
			if opens && !thinking {
				parts = append(parts, answer[start:at])
			}
			start, thinking = at+len(tag), opens
		}
	}
	if thinking {
		return parts
	}
	return append(parts, answer[start:])
}

// passages returns the text itself, or the values in it if it is a JSON object.
// It forgives what models get wrong there, such as a line break in a string.
func passages(text string) (found []passage) {
	object, isObject := jsonObject(text)
	if !isObject {
		return []passage{{text: text, raw: text}}
	}
	key, keyStart := "", -1
	for at := 0; at < len(object); at++ {
		if strings.IndexByte("{}[],: \t\r\n", object[at]) >= 0 {
			continue
		}
		value, length := scalar(object[at:])
		start := at
		at += length - 1
		if strings.HasPrefix(strings.TrimLeft(object[at+1:], " \t\r\n"), ":") {
			key, keyStart = value.text, start
			continue
		}
		switch strings.ToLower(key) {
		case "thinking", "thought", "thoughts", "reasoning":
			continue
		case "", "message", "answer", "final_answer", "response", "reply", "text", "content", "summary", "output":
		default:
			if strings.Count(value.text, " ") < wordsOfProse {
				if keyStart >= 0 {
					start = keyStart
				}
				value.label, value.raw = key, object[start:at+1]
			}
		}
		if found, keyStart = append(found, value), -1; len(key) > longestRepeatedKey {
			key = ""
		}
	}
	return found
}

// longestRepeatedKey keeps a list from growing by the length of its key for each item.
const longestRepeatedKey = 40

// wordsOfProse is the length past which a value is read as sentences.
const wordsOfProse = 4

// jsonObject finds an object that is all of the text, but for tags or a fence.
func jsonObject(text string) (string, bool) {
	start, end := strings.IndexByte(text, '{'), strings.LastIndexByte(text, '}')
	if start < 0 || end < start || !strings.HasPrefix(strings.TrimSpace(text[start+1:]), `"`) {
		return "", false
	}
	around := strings.Trim(Normalize(text[:start]+" "+text[end+1:]), "[] ")
	return text[start : end+1], around == "" || strings.EqualFold(around, "json")
}

// scalar reads the string, number or literal that opens the text.
func scalar(text string) (value passage, length int) {
	if text[0] != '"' {
		if length = strings.IndexAny(text, "{}[],:\r\n"); length < 0 {
			length = len(text)
		}
		return passage{text: text[:length], raw: text[:length]}, length
	}
	var decoded strings.Builder
	at := 1
	for at < len(text) && !closesString(text[at:]) {
		piece, width := text[at:at+1], 1
		if piece == `\` {
			piece, width = unescape(text[at:])
		}
		decoded.WriteString(piece)
		for range len(piece) {
			value.offsets = append(value.offsets, at)
		}
		at += width
	}
	value.text, value.raw, value.offsets = decoded.String(), text, append(value.offsets, at)
	return value, min(at+1, len(text))
}

// closesString tells a closing quote from one that the model forgot to escape.
func closesString(text string) bool {
	if text[0] != '"' {
		return false
	}
	rest := strings.TrimLeft(text[1:], " \t\r\n")
	return rest == "" || strings.IndexByte(",:}]", rest[0]) >= 0
}

func unescape(text string) (piece string, width int) {
	width = len(`\n`)
	if strings.HasPrefix(text, `\u`) {
		width = len(`\u0000`)
		if len(text) >= 2*width && strings.ContainsAny(text[2:3], "dD") && strings.HasPrefix(text[width:], `\u`) {
			width *= 2
		}
	}
	if width > len(text) || json.Unmarshal([]byte(`"`+text[:width]+`"`), &piece) != nil {
		return `\`, 1
	}
	return piece, width
}
