package intent

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// IsKey reports whether an argument's name is a usual one for an idempotency key.
func IsKey(name string) bool {
	name = strings.TrimPrefix(names.Fold(name), "x")
	if names.Among(name, "requestid requestkey requesttoken clientrequestid clientrequesttoken clienttoken clientmutationid nonce") {
		return true
	}
	if !strings.Contains(name, "idempoten") && !strings.HasPrefix(name, "idem") && !strings.Contains(name, "dedup") {
		return false
	}
	// The likes of dedupe_window and idempotency_mode are settings.
	return slices.ContainsFunc([]string{"key", "id", "token", "hash", "idem", "idempotency", "dedup", "dedupe"}, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// Key returns the raw value of a call's idempotency key, or "".
func Key(tool call.Tool, arguments []byte) string {
	if !rawjson.Valid(arguments) {
		return ""
	}
	return string(findKey(tool, arguments))
}

// findKey returns a slice of the arguments, which are valid JSON, or nil.
func findKey(tool call.Tool, arguments []byte) []byte {
	if tool.IdempotencyKey == "" {
		return keyByName(tool.Name, arguments)
	}
	found := rawjson.Get(arguments, tool.IdempotencyKey)
	switch {
	case found.Raw == "" || found.Raw == "null" || found.Raw == `""`:
		return nil
	case found.Index == 0: // a path with a modifier gives a new value
		return []byte(found.Raw)
	}
	return arguments[found.Index : found.Index+len(found.Raw)]
}

func keyByName(tool string, object []byte) (key []byte) {
	strong := false
	rawjson.Members(object, func(name string, value []byte) {
		switch {
		case strong:
		case value[0] == '{' && key == nil:
			key = keyByName(tool, value)
		case !IsKey(name) || !couldBeKey(value):
		case names.Fold(name) != "requestid":
			key, strong = value, true
		case key == nil && !actsOnRequest(tool, object):
			key = value
		}
	})
	return key
}

// couldBeKey rules out switches, such as "dedupe": false.
func couldBeKey(value []byte) bool {
	if value[0] != '"' {
		return value[0] == '-' || names.IsDigit(value[0])
	}
	text := strings.ToLower(rawjson.Text(value))
	return text != "" && !names.Among(text, "true false yes no on off auto none")
}

// actsOnRequest reports whether request_id names the thing that a tool acts on,
// as in approve_request, and is not the id of the call itself.
func actsOnRequest(tool string, arguments []byte) bool {
	words := names.LetterWords(tool)
	verb, _ := verbOf(words)
	if verb == Create || verb == Send || verb == Pay || hasAny(words, "http api") {
		return false
	}
	others, otherTargets := 0, 0
	rawjson.Members(arguments, func(name string, _ []byte) {
		if !IsKey(name) {
			others++
			if f := (Field{Name: name}); f.isTarget() {
				otherTargets++
			}
		}
	})
	return others == 0 || hasAny(words, "request requests") || otherTargets == 0 && (verb != Other || hasAny(words, readingVerbs))
}
