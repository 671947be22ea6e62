package servers

import (
	"strings"
	"testing"
)

func TestNameOfCommand(t *testing.T) {
	for command, want := range map[string]string{
		"npx -y @modelcontextprotocol/server-memory@1.2.0": "server-memory",
		"node /opt/travel/dist/index.js":                   "travel",
		`C:\Tools\orchard.exe --db x`:                      "orchard",
		"env A=b python3 -m billing":                       "billing",
		"go run .":                                         "server",
	} {
		if got := NameOfCommand(strings.Fields(command)); got != want {
			t.Errorf("NameOfCommand(%q) = %q, want %q", command, got, want)
		}
	}
}
