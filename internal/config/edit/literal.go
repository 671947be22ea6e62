package edit

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Quote returns s as a string literal that means the same in all the formats.
// Bytes that are not UTF-8 become U+FFFD.
func Quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"', r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\t':
			b.WriteString(`\t`)
		case r <= 0xffff && !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// List returns a one-line array literal.
func (d *Document) List(literals ...string) string {
	return "[" + strings.Join(literals, ", ") + "]"
}

// Map returns a one-line object literal from pairs of a key, which it quotes
// where needed, and a literal.
func (d *Document) Map(keysAndLiterals ...string) string {
	var members []string
	for pair := range slices.Chunk(keysAndLiterals, 2) {
		members = append(members, d.member(pair[0], pair[1]))
	}
	if len(members) == 0 || d.format == YAML {
		return "{" + strings.Join(members, ", ") + "}"
	}
	return "{ " + strings.Join(members, ", ") + " }"
}

func (d *Document) member(key, literal string) string {
	return d.format.pair(d.format.writeKey(key), literal)
}

func (f Format) writeKey(key string) string {
	if f.allowsBare(key) {
		return key
	}
	return Quote(key)
}

func (f Format) pair(keyLiteral, literal string) string {
	if f == TOML {
		return keyLiteral + " = " + literal
	}
	return keyLiteral + ": " + literal
}

func (f Format) allowsBare(key string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	if f == JSON || skipAny(key, 0, letters) == 0 || skipAny(key, 0, letters+"0123456789-") < len(key) {
		return false
	}
	// Some YAML readers take these for booleans or null.
	return f == TOML || !slices.Contains([]string{"true", "false", "null", "yes", "no", "on", "off", "y", "n"}, strings.ToLower(key))
}

// readPair parses a key and a value on their own, outside any document.
func (f Format) readPair(keyLiteral, literal string) (string, *Node, bool) {
	text := f.pair(keyLiteral, literal)
	if f == JSON {
		text = "{" + text + "}"
	}
	root, err := f.read(text)
	if err != nil || len(root.Keys) != 1 || root.Items[0].Literal != literal || root.Items[0].multiline {
		return "", nil, false
	}
	p := root.spans[0]
	return root.Keys[0], root.Items[0], p != nil && text[p.keyStart:p.keyEnd] == keyLiteral
}

func (f Format) readValue(literal string) (*Node, bool) {
	_, value, ok := f.readPair(`"key"`, literal)
	return value, ok
}
