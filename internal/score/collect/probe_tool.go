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
	server  func(name string) (shim.Server, error)
	callers map[string]*client.Session
}

func (t *toolReader) read(ctx context.Context, p config.Probe) ([]byte, error) {
	caller, err := t.connect(ctx, p.Server)
	if err != nil {
		return nil, err
	}
	result, err := caller.Call(ctx, p.Tool, p.Arguments)
	m := &ledger.Message{Result: result}
	switch kind := rawjson.Text(rawjson.Field(result, "resultType")); {
	case err != nil:
		return nil, fmt.Errorf("%s on server %q failed: %w", p.Tool, p.Server, err)
	case evidence.IsError(m):
		return nil, fmt.Errorf("%s on server %q gave an error: %.500q", p.Tool, p.Server, evidence.Text(m))
	case kind != "" && kind != "complete", rawjson.Field(result, "content") == nil && rawjson.Field(result, "structuredContent") == nil:
		return nil, fmt.Errorf("%s on server %q gave no finished result: %.200q", p.Tool, p.Server, result)
	}
	value := valueOf(m)
	if len(value) > maxProbeValue {
		return nil, fmt.Errorf("%s on server %q gave more than %d MiB; narrow it with arguments, or use a command", p.Tool, p.Server, maxProbeValue>>20)
	}
	return value, nil
}

func (t *toolReader) connect(ctx context.Context, name string) (*client.Session, error) {
	if caller := t.callers[name]; caller != nil {
		return caller, nil
	}
	server, err := t.server(name)
	if err != nil {
		return nil, err
	}
	server.Fallback = nil
	caller, err := client.Connect(ctx, func(ctx context.Context) (client.Conn, error) { return shim.Dial(ctx, server, io.Discard) })
	if err != nil {
		return nil, fmt.Errorf("can't reach server %q: %w", name, err)
	}
	if t.callers == nil {
		t.callers = map[string]*client.Session{}
	}
	t.callers[name] = caller
	return caller, nil
}

func (t *toolReader) close() {
	for _, caller := range t.callers {
		caller.Close()
	}
}

// valueOf takes off the object that servers put around any other value to make
// it structured content. The text shows that it is only a wrapper: it holds the
// sole member, whole or as one block for each item.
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
	sole := members(data)
	if data[0] != '{' || len(sole) != 1 || content == nil {
		return data
	}
	blocks, text := blockValues(content), wire.Trim([]byte(evidence.Text(m)))
	switch {
	case len(blocks) == 0 && rawjson.Field(data, "result") == nil:
	case len(blocks) == 0, len(blocks) == 1 && payload.Equal(blocks[0], sole[0]), sole[0][0] == '[' && listsItems(content, sole[0]):
		return sole[0]
	case sole[0][0] == '"' && rawjson.Text(sole[0]) == evidence.Text(m) && rawjson.Valid(text):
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
