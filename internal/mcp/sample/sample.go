// Package sample keeps real replies of tools, and rewrites one as the reply to another call.
package sample

import (
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/runstate"
)

// maxBytes bounds an example, and maxStored how many of one tool a clean run leaves.
const maxBytes, maxStored = 64 << 10, 8

// An Example is the arguments of a call that succeeded, and its result.
type Example struct{ Arguments, Result []byte }

// Encode returns the example as JSON, or nil if it is too large or has no result.
func (e Example) Encode() []byte {
	if e.Result == nil || len(e.Arguments)+len(e.Result) > maxBytes {
		return nil
	}
	if !rawjson.Valid(e.Arguments) {
		e.Arguments = nil
	}
	return rawjson.Object([]rawjson.Member{{Key: "arguments", Value: e.Arguments}, {Key: "result", Value: e.Result}})
}

// Decode is the inverse of Encode. It returns nil for anything else.
func Decode(encoded []byte) *Example {
	if result := rawjson.Field(encoded, "result"); result != nil {
		return &Example{rawjson.Field(encoded, "arguments"), result}
	}
	return nil
}

// Text returns the result's first text.
func (e Example) Text() string { return rawjson.Get(e.Result, `content.#(type=="text").text`).Str }

// Data returns the object or list that the result's text holds, as it is laid out there, or nil.
func (e Example) Data() []byte { return container(e.Text()) }

// ShowsStyle reports whether the result shows how its server words replies. The text of a read is only data.
func (e Example) ShowsStyle(isWrite bool) bool { return isWrite || e.Data() != nil }

func container(text string) []byte {
	data := wire.Trim([]byte(text))
	if len(data) > 0 && (data[0] == '{' || data[0] == '[') && rawjson.Valid(data) {
		return data
	}
	return nil
}

// stored is the place of a tool's examples. Each is kept as a string, so that its layout stays.
func stored(state runstate.Store, server, tool string) runstate.Versioned[[]string] {
	return runstate.Versioned[[]string]{Store: state, Key: fmt.Sprintf("examples %q %q", server, tool), Name: "examples", Version: 1}
}

// Store adds an example from another run, which must have been redacted. The tool "" stands for any of the server's.
func Store(state runstate.Store, server, tool string, e Example) error {
	encoded := e.Encode()
	if encoded == nil {
		return nil
	}
	return stored(state, server, tool).Update(func(all []string) []string {
		all = append(all, string(encoded))
		return all[:min(len(all), maxStored)]
	})
}

// Stored returns what Store has kept.
func Stored(state runstate.Store, server, tool string) (examples []*Example) {
	all, _ := stored(state, server, tool).Get() // without them a fault makes do
	for _, encoded := range all {
		examples = append(examples, Decode([]byte(encoded)))
	}
	return examples
}

// Closest returns the first of the examples whose arguments are most like these, or nil. It skips a nil.
func Closest(examples []*Example, arguments []byte) *Example {
	examples = slices.DeleteFunc(slices.Clone(examples), func(e *Example) bool { return e == nil })
	if len(examples) == 0 {
		return nil
	}
	likeness := func(e *Example) (score int) {
		for _, p := range pairsOf("", e.Arguments, arguments) {
			if score++; string(p.old) == string(p.new) {
				score++
			}
		}
		return score
	}
	return slices.MaxFunc(examples, func(a, b *Example) int { return likeness(a) - likeness(b) })
}
