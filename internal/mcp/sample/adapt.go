package sample

import (
	"bytes"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A pair is what the example's call and the new one have at the same place in their arguments.
type pair struct {
	key      string
	old, new []byte
}

func pairsOf(key string, old, new []byte) (pairs []pair) {
	switch {
	case len(old) == 0 || len(new) == 0:
	case old[0] == '{' && new[0] == '{':
		rawjson.Members(old, func(name string, value []byte) {
			pairs = append(pairs, pairsOf(name, value, rawjson.Field(new, name))...)
		})
	case old[0] == '[' && new[0] == '[':
		pairs = []pair{{key, old, new}}
		olds, news := payload.Elements(old), payload.Elements(new)
		for i := range min(len(olds), len(news)) {
			pairs = append(pairs, pairsOf(key, olds[i], news[i])...)
		}
	default:
		pairs = []pair{{key, old, new}}
	}
	return pairs
}

// For returns the example's result with the new arguments wherever it echoed its own.
// The server's wording and layout stay.
func (e Example) For(arguments []byte) []byte {
	pairs := pairsOf("", e.Arguments, arguments)
	return editMembers(e.Result, func(key string, value []byte) []byte {
		switch key {
		case "structuredContent":
			return adapt("", value, pairs)
		case "content":
			return editMembers(value, func(_ string, block []byte) []byte {
				return editMembers(block, func(key string, value []byte) []byte {
					if names.Among(key, "type mimeType data annotations _meta") {
						return value
					}
					return adapt(key, value, pairs)
				})
			})
		}
		return value
	})
}

// editMembers replaces each member of a container, and keeps all that stands between them.
func editMembers(container []byte, edit func(key string, value []byte) []byte) []byte {
	var out []byte
	done := 0
	rawjson.Members(container, func(key string, value []byte) {
		at := cap(container) - cap(value)
		out = append(append(out, container[done:at]...), edit(key, value)...)
		done = at + len(value)
	})
	return append(out, container[done:]...)
}

func adapt(key string, value []byte, pairs []pair) []byte {
	switch value[0] {
	case '{':
		return editMembers(value, func(key string, member []byte) []byte { return adapt(key, member, pairs) })
	case '[':
		return adaptList(key, value, pairs)
	}
	// Short values are often equal by chance, so they must also have the argument's name.
	const minTellingBytes = 5
	for _, sameKey := range []bool{true, false} {
		for _, p := range pairs {
			if payload.Equal(p.old, value) && (names.Fold(p.key) == names.Fold(key) || !sameKey && len(value) >= minTellingBytes && !isKeyword(value)) {
				return p.new
			}
		}
	}
	text := rawjson.Text(value)
	changed := ""
	if data := container(text); data != nil {
		changed = strings.Replace(text, string(data), string(adapt(key, data, pairs)), 1)
	} else {
		changed = adaptProse(text, pairs)
	}
	if changed == text {
		return value
	}
	return rawjson.Quote(changed)
}

func isKeyword(value []byte) bool { return names.Among(string(value), "true false null") }

// adaptList gives a list that answered one of the arguments, item for item, an item for each of the new ones.
func adaptList(key string, list []byte, pairs []pair) []byte {
	items := payload.Elements(list)
	at := slices.IndexFunc(pairs, func(p pair) bool {
		sent := payload.Elements(p.old)
		if p.old[0] != '[' || p.new[0] != '[' || len(sent) != len(items) {
			return false
		}
		if len(items) == 0 {
			return names.Fold(p.key) == names.Fold(key)
		}
		return echoes(items[0], sent[0])
	})
	if at < 0 {
		return editMembers(list, func(_ string, item []byte) []byte { return adapt(key, item, pairs) })
	}
	p := pairs[at]
	sent, wanted := payload.Elements(p.old), payload.Elements(p.new)
	if len(items) == 0 || len(wanted) == 0 {
		return p.new
	}
	adapted := make([][]byte, len(wanted))
	for i := range wanted {
		model := min(i, len(items)-1)
		adapted[i] = adapt(key, items[model], append(pairsOf(p.key, sent[model], wanted[i]), pairs...))
	}
	offset := func(item []byte) int { return cap(list) - cap(item) }
	last := items[len(items)-1]
	opening, closing := list[:offset(items[0])], list[offset(last)+len(last):]
	separator := append([]byte(","), opening[1:]...)
	if len(items) > 1 {
		separator = list[offset(items[0])+len(items[0]) : offset(items[1])]
	}
	return slices.Concat(opening, bytes.Join(adapted, separator), closing)
}

// echoes reports whether an item of a result holds one of the values of an item that was sent.
func echoes(item, sent []byte) (found bool) {
	rawjson.Walk(sent, nil, func(_ string, value []byte) {
		found = found || !isKeyword(value) && (bytes.Equal(item, value) || len(value) > 2 && bytes.Contains(item, value))
	})
	return found
}

// adaptProse replaces the old arguments where they stand as whole words, the longest first.
func adaptProse(text string, pairs []pair) string {
	type swap struct{ old, new string }
	var swaps []swap
	for _, p := range pairs {
		if old := payload.AsText(p.old); old != "" && p.old[0] != '[' && p.old[0] != '{' && !isKeyword(p.old) {
			swaps = append(swaps, swap{old, payload.AsText(p.new)})
		}
	}
	slices.SortStableFunc(swaps, func(a, b swap) int { return len(b.old) - len(a.old) })
	var out strings.Builder
	for at := 0; at < len(text); {
		i := slices.IndexFunc(swaps, func(s swap) bool {
			return strings.HasPrefix(text[at:], s.old) && isWordEdge(text, at) && isWordEdge(text, at+len(s.old))
		})
		if i < 0 {
			out.WriteByte(text[at])
			at++
			continue
		}
		out.WriteString(swaps[i].new)
		at += len(swaps[i].old)
	}
	return out.String()
}

// isWordEdge reports false inside a word, and inside a date or an amount.
func isWordEdge(text string, at int) bool {
	if at == 0 || at == len(text) {
		return true
	}
	joinsDigits := func(mark int) bool {
		return mark > 0 && mark+1 < len(text) && strings.IndexByte("-.,:", text[mark]) >= 0 && names.IsAlphanumeric(text[mark-1]) && names.IsDigit(text[mark+1])
	}
	return (!names.IsAlphanumeric(text[at-1]) || !names.IsAlphanumeric(text[at])) && !joinsDigits(at-1) && !joinsDigits(at)
}
