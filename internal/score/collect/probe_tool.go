package collect

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/mcp/client"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

// A toolReader keeps one connection for each server.
type toolReader struct {
	server   func(name string) (shim.Server, error)
	sessions map[string]*client.Session
}

func (t *toolReader) read(ctx context.Context, p config.Probe) ([]byte, error) {
	session, err := t.connect(ctx, p.Server)
	if err != nil {
		return nil, err
	}
	result, err := session.Call(ctx, p.Tool, p.Arguments)
	m := &ledger.Message{Result: result}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s on server %q failed: %w", p.Tool, p.Server, err)
	case evidence.IsError(m):
		return nil, fmt.Errorf("%s on server %q gave an error: %.500q", p.Tool, p.Server, evidence.Text(m))
	case !isFinished(result):
		return nil, fmt.Errorf("%s on server %q gave no finished result: %.200q", p.Tool, p.Server, result)
	}
	value := valueOf(m)
	if len(value) > maxProbeValue {
		return nil, fmt.Errorf("%s on server %q gave more than %d MiB; narrow it with arguments, or use a command", p.Tool, p.Server, maxProbeValue>>20)
	}
	return value, nil
}

func isFinished(result []byte) bool {
	kind := rawjson.Text(rawjson.Field(result, "resultType"))
	hasContent := rawjson.Field(result, "content") != nil || rawjson.Field(result, "structuredContent") != nil
	return hasContent && (kind == "" || kind == "complete")
}

func (t *toolReader) connect(ctx context.Context, name string) (*client.Session, error) {
	if session := t.sessions[name]; session != nil {
		return session, nil
	}
	server, err := t.server(name)
	if err != nil {
		return nil, err
	}
	server.Fallback = nil
	session, err := client.Connect(ctx, func(ctx context.Context) (client.Conn, error) { return shim.Dial(ctx, server, io.Discard) })
	if err != nil {
		return nil, fmt.Errorf("can't reach server %q: %w", name, err)
	}
	if t.sessions == nil {
		t.sessions = map[string]*client.Session{}
	}
	t.sessions[name] = session
	return session, nil
}

func (t *toolReader) close() {
	for _, session := range t.sessions {
		session.Close()
	}
}

// valueOf returns the data in a result. Structured content must be an object, so
// servers wrap any other value in one. Such a wrapper is removed if the text
// blocks hold its only field, whole or as one block for each item.
func valueOf(m *ledger.Message) []byte {
	data := evidence.Data(m)
	content := rawjson.Field(m.Result, "content")
	if rawjson.Field(m.Result, "structuredContent") == nil && content != nil {
		// Python's SDK sends a list as one block for each item.
		blocks := blockValues(content)
		if len(blocks) != 1 && len(blocks) == len(members(content)) && !slices.ContainsFunc(blocks, func(b []byte) bool { return b[0] == '"' }) {
			return wire.Array(blocks)
		}
		return data
	}
	fields := members(data)
	if data[0] != '{' || len(fields) != 1 || content == nil {
		return data
	}
	blocks, field := blockValues(content), fields[0]
	if len(blocks) == 0 {
		// With no text to compare, only the SDKs' own name for the field marks a wrapper.
		if rawjson.Field(data, "result") == nil {
			return data
		}
		return field
	}
	textIsField := len(blocks) == 1 && payload.Equal(blocks[0], field)
	if textIsField || field[0] == '[' && listsItems(content, field) {
		return field
	}
	text := wire.Trim([]byte(evidence.Text(m)))
	fieldIsJSONText := field[0] == '"' && rawjson.Text(field) == evidence.Text(m) && rawjson.Valid(text)
	if fieldIsJSONText {
		return text
	}
	return data
}

func listsItems(content, list []byte) bool {
	return slices.EqualFunc(members(content), members(list), func(block, item []byte) bool {
		text := rawjson.Field(block, "text")
		return text != nil && (payload.Equal(text, item) || payload.Equal(jsonOrText([]byte(rawjson.Text(text))), item))
	})
}

func members(container []byte) (values [][]byte) {
	rawjson.Members(container, func(_ string, value []byte) { values = append(values, value) })
	return values
}

func blockValues(content []byte) (values [][]byte) {
	for _, block := range members(content) {
		if text := rawjson.Field(block, "text"); text != nil {
			values = append(values, jsonOrText([]byte(rawjson.Text(text))))
		}
	}
	return values
}

func jsonOrText(text []byte) []byte {
	if data := wire.Trim(text); rawjson.Valid(data) {
		return data
	}
	return rawjson.Quote(string(text))
}
