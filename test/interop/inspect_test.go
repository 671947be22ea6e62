package interop

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

func TestInspectListsWhatTheOfficialClientSees(t *testing.T) {
	t.Parallel()
	filesystem := server{Command: npmProgram(t, "server-filesystem", t.TempDir())}
	memory := server{Command: npmProgram(t, "server-memory")}
	t.Run("filesystem", func(t *testing.T) { checkTools(t, inspect(t, filesystem), sdk1.run(t, filesystem, nil).Tools) })
	t.Run("memory", func(t *testing.T) { checkTools(t, inspect(t, memory), sdk1.run(t, memory, nil).Tools) })
	everything := sdk1.run(t, everythingOn(t, "stdio"), nil).Tools
	for _, transport := range []string{"stdio", "streamableHttp", "sse"} {
		t.Run("everything/"+transport, func(t *testing.T) {
			offer := inspect(t, everythingOn(t, transport))
			checkTools(t, offer, everything)
			for _, path := range []string{`resources.#(name=="architecture.md").uri`, `prompts.#(name=="args-prompt").arguments`} {
				if !offer.Get(path).Exists() {
					t.Errorf("inspect has no %s", path)
				}
			}
		})
	}
}

func inspect(t *testing.T, s server) gjson.Result {
	t.Helper()
	result := testkit.Run(t, testkit.Command(t, slices.Concat([]string{"inspect", "--json"}, s.upstream())...))
	if result.Code != 0 || !json.Valid([]byte(result.Stdout)) {
		t.Fatalf("inspect exited with %d and printed %.500q", result.Code, result.Stdout)
	}
	return gjson.Parse(result.Stdout)
}

func checkTools(t *testing.T, offer gjson.Result, want []json.RawMessage) {
	t.Helper()
	got := offer.Get("tools").Array()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("inspect lists %d tools, the client %d", len(got), len(want))
	}
	for i := range want {
		if !sameJSON([]byte(got[i].Raw), want[i]) {
			t.Errorf("tool %d:\ninspect %s\nclient  %s", i+1, got[i].Get("@ugly").Raw, want[i])
		}
	}
}
