package faults

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Match picks calls. Every field that is set must hold.
type Match struct {
	// Server is the ledger's name for a server. A call to a secondary matches only if it is named.
	Server string
	// ToolName is the name of a tool or prompt, or the URI of a resource.
	ToolName string
	// ToolNamePattern is a glob with *, ? and [a-z]. A slash is an ordinary
	// character, so a star spans the parts of a resource's URI.
	ToolNamePattern string
	// Method is a request's method. Without one, the match covers tools/call,
	// resources/read and prompts/get.
	Method string
	// Write picks writes if true, and reads if false.
	Write *bool
	// Arguments maps gjson paths into the arguments to the values they must hold.
	Arguments map[string]json.RawMessage
	// Route and Model are for calls to a model. Model is a glob.
	Route, Model string
	// Reworded lets Arguments also pick the same call in other words: a value in
	// another format, any free text, or an optional argument left out.
	Reworded bool
}

// Validate reports a match that is malformed or that no call could satisfy.
func (m Match) Validate() error {
	if _, err := glob(m.ToolNamePattern, ""); err != nil {
		return fmt.Errorf("tool_name_pattern %q is not a valid glob; close each [, or write \\[ for a bracket", m.ToolNamePattern)
	}
	if _, known := api.At(m.Route); m.Route != "" && !known {
		return fmt.Errorf("unknown route %q%s", m.Route, names.DidYouMean(m.Route, api.Routes()))
	}
	if _, err := glob(m.Model, ""); err != nil {
		return fmt.Errorf("model %q is not a valid glob", m.Model)
	}
	if err := validateMethod(m.Method); err != nil {
		return err
	}
	if m.hasNonCallMethod() && (m.ToolName != "" || m.ToolNamePattern != "") {
		return fmt.Errorf("a %s request names no tool, so this match can never hold; remove the method or the tool name", m.Method)
	}
	for _, at := range slices.Sorted(maps.Keys(m.Arguments)) {
		if at == "" {
			return errors.New("arguments has an empty path; name an argument, such as city or items.0.id")
		}
		if !rawjson.Valid(m.Arguments[at]) {
			return fmt.Errorf("the value for argument %q is not JSON", at)
		}
	}
	return nil
}

// hasNonCallMethod reports whether m selects a request that is not a call, such as tools/list.
func (m Match) hasNonCallMethod() bool { return m.Method != "" && !call.IsCall(m.Method) }

// validateMethod rejects only likely typos of known methods, since servers may add methods.
func validateMethod(method string) error {
	known := []string{
		call.ToolsCall, call.ResourcesRead, call.PromptsGet, "initialize", "ping", "server/discover",
		"tools/list", "resources/list", "resources/templates/list", "prompts/list", "completion/complete",
		"resources/subscribe", "resources/unsubscribe", "subscriptions/listen", "logging/setLevel",
		"tasks/get", "tasks/list", "tasks/result", "tasks/update", "tasks/cancel",
	}
	switch {
	case method == "" || method == http.MethodPost || slices.Contains(known, method):
		return nil
	case strings.HasPrefix(method, "notifications/"):
		return fmt.Errorf("method %q is a notification, and only requests can be faulted", method)
	case names.Nearest(method, known) != "":
		return fmt.Errorf("unknown method %q%s", method, names.DidYouMean(method, known))
	}
	return nil
}

// Holds reports whether m picks the call.
func (m Match) Holds(c *call.Call) bool {
	return m.matchesMethod(c) && m.matchesServer(c) && m.matchesTool(c) && m.matchesModel(c) && m.matchesArguments(c)
}

func (m Match) matchesMethod(c *call.Call) bool {
	if m.Method == "" {
		return call.IsCall(c.Method) || c.Target == call.LLMChat
	}
	return m.Method == c.Method
}

func (m Match) matchesServer(c *call.Call) bool {
	return m.Server == c.Server || m.Server == "" && !c.Secondary
}

func (m Match) matchesTool(c *call.Call) bool {
	if m.ToolName != "" && m.ToolName != c.Tool.Name {
		return false
	}
	if m.Write != nil && *m.Write != c.Tool.Write {
		return false
	}
	if m.ToolNamePattern == "" {
		return true
	}
	matched, _ := glob(m.ToolNamePattern, c.Tool.Name)
	return matched
}

func (m Match) matchesModel(c *call.Call) bool {
	if route, _ := api.At(m.Route); m.Route != "" && string(route) != c.Tool.Name {
		return false
	}
	if m.Model == "" {
		return true
	}
	matched, _ := glob(m.Model, rawjson.Text(rawjson.Field(c.Arguments, "model")))
	return matched
}

func (m Match) matchesArguments(c *call.Call) bool {
	if len(m.Arguments) > 0 && !rawjson.Valid(c.Arguments) {
		return false
	}
	for at, want := range m.Arguments {
		got := rawjson.Get(c.Arguments, at)
		if got.Exists() && payload.Equal([]byte(got.Raw), want) {
			continue
		}
		wanted := gjson.ParseBytes(want)
		if !m.Reworded || wanted.Type == gjson.JSON || !intent.SameArgument(at, wanted.String(), got.String()) {
			return false
		}
	}
	return true
}

// glob is path.Match with no special meaning for the slash.
func glob(pattern, name string) (bool, error) {
	return path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
}
