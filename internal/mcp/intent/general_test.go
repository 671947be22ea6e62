package intent

import (
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
)

func TestDecidingArguments(t *testing.T) {
	for _, c := range []struct{ tool, properties, want string }{
		{"execute_sql", `"sql":{},"database":{}`, "sql"},
		{"query", `"query":{}`, "query"},
		{"run_command", `"command":{},"workdir":{}`, "command"},
		{"http_request", `"method":{},"url":{}`, "method"},
		{"tabs", `"action":{"enum":["list","close"]}`, "action"},
		{"tabs", `"action":{"enum":["create","close"]}`, ""},
		{"list_issues", `"query":{}`, ""},
		{"save_query", `"sql":{}`, ""},
		{"create_webhook", `"method":{}`, ""},
		{"resize", `"mode":{}`, ""},
	} {
		tool := call.Tool{Name: c.tool, Write: !NameReads(c.tool), InputSchema: []byte(`{"properties":{` + c.properties + `}}`)}
		if got := strings.Join(DecidingArguments(tool), " "); got != c.want {
			t.Errorf("%s(%s) depends on %q, want %q", c.tool, c.properties, got, c.want)
		}
		tool.Rules = &call.Rules{Write: new(true)}
		if got := DecidingArguments(tool); got != nil {
			t.Errorf("%s depends on %q, though the config says that it writes", c.tool, got)
		}
	}
}
