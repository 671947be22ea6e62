package rawjson

// A Kind is what sort of token was found.
type Kind byte

// The kinds of token. A Key is a string that a colon follows, and a Keyword is true, false or null.
const (
	EndOfText Kind = iota
	Invalid
	BeginObject
	EndObject
	BeginArray
	EndArray
	Key
	String
	Number
	Keyword
)

// A Token is a place in a text. The bounds of a Key or a String leave out its quotes.
type Token struct {
	Kind Kind
	// Plain is set for a string that is known to hold no escape and no control character.
	Plain      bool
	Start, End int
}

// Next returns where to look for the next token. After a string that was cut
// short, that is past the end of the text.
func (t Token) Next() int {
	if t.Kind == Key || t.Kind == String {
		return t.End + 1
	}
	return t.End
}

// Up to this length, one pass for all special bytes is quicker than a search for each.
const shortString = 256

// NextToken returns the first token at or after i, skipping white space, commas and
// colons. It checks no grammar, so it also reads JSON that is damaged or incomplete.
func NextToken(text string, i int) Token {
	for ; i < len(text); i++ {
		switch text[i] {
		case ' ', '\t', '\r', '\n', ',', ':':
		case '"':
			t := Token{Kind: String, Start: i + 1, End: plainEnd(text[:min(len(text), i+shortString)], i+1)}
			t.Plain = byteAt(text, t.End) == '"'
			if !t.Plain {
				t.End = StringEnd(text, t.End)
			}
			if byteAt(text, skipSpace(text, t.End+1)) == ':' {
				t.Kind = Key
			}
			return t
		case '{':
			return Token{Kind: BeginObject, Start: i, End: i + 1}
		case '}':
			return Token{Kind: EndObject, Start: i, End: i + 1}
		case '[':
			return Token{Kind: BeginArray, Start: i, End: i + 1}
		case ']':
			return Token{Kind: EndArray, Start: i, End: i + 1}
		default:
			return unquotedToken(text, i)
		}
	}
	return Token{Kind: EndOfText, Start: len(text), End: len(text)}
}

// unquotedToken reads a keyword, or any run of the bytes that numbers are made of.
func unquotedToken(text string, start int) Token {
	kind, end := Keyword, start
	if isLetter(text[start]) {
		end = validKeyword(text, start)
	} else {
		kind = Number
		for isNumberByte(byteAt(text, end)) {
			end++
		}
	}
	if end <= start || end < len(text) && !endsValue(text[end]) {
		return Token{Kind: Invalid, Start: start, End: start + 1}
	}
	return Token{Kind: kind, Start: start, End: end}
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isNumberByte(c byte) bool {
	return '0' <= c && c <= '9' || c == '.' || c == '-' || c == '+' || c == 'e' || c == 'E'
}

func endsValue(c byte) bool { return c == ',' || c == '}' || c == ']' || isSpace(c) }
