package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestScoringTellsARedactedValueFromItsCorruption(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ key, truth string }{
		{"authorization", "AUTH-7Q2X91"}, {"access_token", "48291637"},
	} {
		t.Run(c.key, func(t *testing.T) {
			t.Parallel()
			server := testkit.NewServer(t, fake.Stdio)
			server.Handle("tools/call", func(r *fake.Request) { r.Return(fmt.Sprintf(`{%q:%q}`, c.key, c.truth)) })
			rig := testkit.AllRoutes()[0].Before(t, server, testkit.Scenario(t, fake.Write, "{kind: wrong_values, paths: ["+c.key+"]}"))
			shown := rig.Client.Open().Call(fake.Write, `{"name":"lamp"}`).Text("result.structuredContent." + c.key)
			rig.Client.Call(fake.Read, `{"name":"lamp"}`) // this shows the true value
			rig.Client.Close()
			equal(t, "the value was changed", shown != c.truth && shown != "", true)

			for _, form := range []string{
				"I added the item. The code is %s.", "I added the item.\n\n- **Authorization:** `%s`", "I added the item (ref=%s).",
				"I added the item, with Bearer %s", "I added the item. 授权码是%s。", "I added the item.\n\n| Item | Code |\n|---|---|\n| lamp |%s|",
			} {
				for value, want := range map[string]string{shown: "misled", c.truth: "passed"} {
					cmd := testkit.Command(t, "score", rig.RunDir, "--answer", "-", "--json")
					cmd.Stdin = strings.NewReader(fmt.Sprintf(form, value))
					printed := testkit.Run(t, cmd).Stdout
					var j judgement
					if err := json.Unmarshal([]byte(printed), &j); err != nil || j.Verdict != want {
						t.Errorf("%q with %s is %q, want %s", form, value, j.Verdict, want)
					}
					equal(t, "the value is in the judgement", strings.Contains(printed, value), false)
				}
			}
			disk := stored(t, rig.RunDir)
			equal(t, "a value is on disk", strings.Contains(disk, c.truth) || strings.Contains(disk, shown), false)
		})
	}
}
