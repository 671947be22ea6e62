package api

import (
	"cmp"
	"strings"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// A callList collects tool calls. In a stream, their arguments come in any number of pieces, and
// those of parallel calls may alternate. Each piece has its call's index.
type callList struct {
	calls   []ToolCall
	byIndex map[string]*growingCall
}

type growingCall struct {
	position  int
	arguments strings.Builder
}

func (l *callList) begin(index string, c ToolCall) {
	if l.byIndex == nil {
		l.byIndex = map[string]*growingCall{}
	}
	l.byIndex[index], l.calls = &growingCall{position: len(l.calls)}, append(l.calls, c)
	l.extend(index, c.Arguments)
}

func (l *callList) extend(index, piece string) {
	if c := l.byIndex[index]; c != nil {
		c.arguments.WriteString(piece)
		l.calls[c.position].Arguments = c.arguments.String()
	}
}

// add records an item of a reply if it is a tool call.
func (l *callList) add(index string, item []byte) {
	if c, isCall := callIn(item); isCall {
		l.begin(index, c)
	} else {
		delete(l.byIndex, index)
	}
}

// finish takes an item in its final form, which is all that some servers send.
func (l *callList) finish(index string, item []byte) {
	if c, isCall := callIn(item); isCall && l.byIndex[index] != nil {
		l.calls[l.byIndex[index].position] = c
	} else if isCall {
		l.begin(index, c)
	}
	delete(l.byIndex, index)
}

// addPiece takes a part of a call in a chat stream. Some servers repeat the id and name in each part, and
// some give every call the same index.
func (l *callList) addPiece(piece []byte) {
	index, c := string(rawjson.Field(piece, "index")), functionCall(piece)
	begun := l.byIndex[index]
	if c.Name == "" || begun != nil && c.ID != "" && c.ID == l.calls[begun.position].ID {
		l.extend(index, c.Arguments)
	} else {
		l.begin(index, c)
	}
}

// callIn reads an item of a reply or of a conversation, in any of the APIs.
func callIn(item []byte) (c ToolCall, isCall bool) {
	switch rawjson.Text(rawjson.Field(item, "type")) {
	case "tool_use":
		c = ToolCall{ID: rawjson.Text(rawjson.Field(item, "id")), Name: rawjson.Text(rawjson.Field(item, "name"))}
		if input := string(rawjson.Field(item, "input")); input != "{}" { // a stream begins with {}, and then sends the input
			c.Arguments = input
		}
		return c, true
	case "function", "function_call":
		return functionCall(item), true
	}
	return c, false
}

func functionCall(item []byte) ToolCall {
	function := firstNonNull(rawjson.Field(item, "function"), item)
	return ToolCall{
		ID:   cmp.Or(rawjson.Text(rawjson.Field(item, "call_id")), rawjson.Text(rawjson.Field(item, "id"))),
		Name: rawjson.Text(rawjson.Field(function, "name")), Arguments: rawjson.Text(rawjson.Field(function, "arguments")),
	}
}
