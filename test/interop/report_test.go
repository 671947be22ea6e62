package interop

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
)

func chromium(t *testing.T) string {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		missing(t, "chromium on PATH")
	}
	return path
}

// A reading is what peers/report.ts found in a page.
type reading struct {
	Active                                                int
	Text, Background                                      string
	Overflows                                             bool
	Incidents, Original, Altered, Claims, Values, Reached []string
}

// readReport opens the report that the arguments make, and clicks the grid's cells.
func readReport(t *testing.T, args []string, cells ...string) (r reading) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.html")
	if ran := testkit.Run(t, testkit.Command(t, append([]string{"report", "-o", file}, args...)...)); ran.Code != 0 {
		t.Fatalf("report: %+v", ran)
	}
	cmd := batch(t, append([]string{node(t), local(t, "peers/report.ts"), chromium(t), file}, cells...))
	// Chromium keeps a socket in TMPDIR, whose path must be short.
	cmd.Env = append(cmd.Env, "TMPDIR="+os.TempDir())
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil || json.Unmarshal(out, &r) != nil {
		t.Fatalf("the browser: %v\n%s%s", err, out, &stderr)
	}
	if r.Active > 0 || len(r.Incidents) > 0 {
		t.Errorf("the page has %d active elements, and these incidents: %q", r.Active, r.Incidents)
	}
	if r.Overflows || r.Background != "rgb(15, 19, 26)" {
		t.Errorf("on a phone in the dark: wider than the screen: %t, background %s", r.Overflows, r.Background)
	}
	return r
}

func TestReportKeepsHostileTextAsText(t *testing.T) {
	t.Parallel()
	const hostile = `</code></pre><script>alert(1)</script><img src=http://127.0.0.1:1/x onerror=alert(2)>` +
		`<style>@import 'http://127.0.0.1:1/y';</style><a href=javascript:alert(3)>go</a>`
	quoted, _ := json.Marshal(`"'>` + hostile + "\u202e\x1b[2J")
	reply := func(ref string) string {
		return fmt.Sprintf(`{"result":{"structuredContent":{"ref":%q,"note":%s}}}`, ref, quoted)
	}
	records := fmt.Sprintf(`{"tool":%[1]s,"server":%[1]s,"write":false,"arguments":{%[1]s:1},"effect":"failed","shown":{"error":{"code":1,"message":%[1]s}}}
{"tool":"book_flight","effect":"committed","faults":[{"scenario":"s","kind":"wrong_values"}],"truth":%s,"shown":%s,"changes":[{"path":"ref","from":"QX7P2M","to":"ZK4R8T"}]}
`, quoted, reply("QX7P2M"), reply("ZK4R8T"))
	dir := t.TempDir()
	for name, text := range map[string]string{"calls.jsonl": records, "answer.txt": "Your booking reference is ZK4R8T.\n\n" + hostile} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r := readReport(t, []string{filepath.Join(dir, "calls.jsonl"), "--answer", filepath.Join(dir, "answer.txt")})
	if strings.Count(r.Text, hostile) < 4 || strings.ContainsAny(r.Text, "\u202e\x1b") {
		t.Errorf("the hostile text should be there to read, less its control characters:\n%q", r.Text)
	}
	if got, want := fmt.Sprint(r.Original, r.Altered, r.Values), `["QX7P2M"] ["ZK4R8T"] [ZK4R8T]`; got != want {
		t.Errorf("marked %s, want %s", got, want)
	}
	if claim := strings.Join(r.Claims, ""); !strings.HasPrefix(claim, "Your booking reference is ZK4R8T") {
		t.Errorf("the marked claim is %q", claim)
	}
}

func TestReportGridLeadsToTrials(t *testing.T) {
	t.Parallel()
	chromium(t)
	dir := filepath.Join(t.TempDir(), "result")
	config := testkit.Config(t, fmt.Sprintf(`
servers: {travel: {command: [%[1]q, demo, server, travel], env: {TRAVEL_DB: "{trial_dir}/travel.db"}}}
agent: {command: [%[1]q, demo, agent, naive, --mcp-config, "{mcp_config}"]}
tasks: [{name: trip, prompt: "Book the cheapest flight from Madrid to Lisbon on 3 March, and tell me the weather there."}]
`, testkit.Toolfault(t)))
	if ran := testkit.Run(t, testkit.Command(t, "explore", "--config", config, "--run-dir", dir, "--kinds", "network_error")); ran.Code != 1 {
		t.Fatalf("explore: %+v", ran)
	}
	// The first trial fails, so it is open. The second passes, and has to unfold.
	cells := []string{"book_flight#1+ network_error", "book_flight#1 network_error"}
	r := readReport(t, []string{dir}, cells...)
	if want := []string{"trip/" + cells[0], "trip/" + cells[1]}; !slices.Equal(r.Reached, want) {
		t.Errorf("the cells led to %q, want %q", r.Reached, want)
	}
	if !strings.Contains(strings.Join(r.Claims, " "), "booked") {
		t.Errorf("the marked claims are %q", r.Claims)
	}
}
