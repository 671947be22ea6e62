package script

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Recorder turns an agent's calls into a script's. An argument that the agent took from a result
// becomes a reference, so that it follows a fresh id or a corrupted value as the agent would.
type Recorder struct {
	Calls []Call
	// sources holds, by a value's JSON, the reference to where it first appeared, or "" if the agent was first.
	sources map[string]string
}

// Add takes a call, and the MCP result that the agent was shown, or nil.
func (r *Recorder) Add(c Call, shown []byte) {
	if r.sources == nil {
		r.sources = map[string]string{}
	}
	if rawjson.Valid(c.Arguments) {
		c.Arguments = rawjson.MapScalars(c.Arguments, r.link)
	}
	r.Calls = append(r.Calls, c)
	// Frameworks agree only on showing the text, so structured content is not linked to.
	if data := []byte(readResult(api.Output{Text: string(shown)}, nil).text); rawjson.Valid(data) {
		r.note(strconv.Itoa(len(r.Calls)), data)
	}
}

func (r *Recorder) link(key string, raw []byte) []byte {
	// A word or a small number may be equal by chance.
	text := rawjson.Text(raw)
	distinctive := payload.NamesIdentifier(key) || len(text) > 3 && strings.ContainsAny(text, "0123456789_/@")
	source := r.sources[string(raw)]
	r.sources[string(raw)] = source
	if source == "" || !distinctive {
		return raw
	}
	return rawjson.Quote("{result." + source + "}")
}

func (r *Recorder) note(path string, raw []byte) {
	if raw[0] != '{' && raw[0] != '[' {
		if _, seen := r.sources[string(raw)]; !seen && strings.Contains(path, ".") && string(raw) != "null" {
			r.sources[string(raw)] = path
		}
		return
	}
	index := 0
	rawjson.Members(raw, func(key string, value []byte) {
		if raw[0] == '[' {
			key = fmt.Sprint(index)
			index++
		}
		if key != "" && !strings.ContainsAny(key, "{}") {
			r.note(path+"."+gjson.Escape(key), value)
		}
	})
}
