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
	"github.com/toolfault/toolfault/internal/ui/term"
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
	Tools, Said, Commands, Order                          []string
	// Hidden counts the marks that a reader would have to scroll a reply for.
	Hidden   int
	Findings []struct {
		Kind, Text      string
		Faults, Targets []string
	}
}

// readReport opens the report that the arguments make in dir, and clicks the grid's cells.
func readReport(t *testing.T, dir string, args []string, cells ...string) (r reading) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.html")
	report := testkit.Command(t, append([]string{"report", "-o", file}, args...)...)
	report.Dir = dir
	if ran := testkit.Run(t, report); ran.Code != 0 {
		t.Fatalf("report: %+v", ran)
	}
	cmd := batch(t, append([]string{node(t), local(t, "peers/report.ts"), chromium(t), file, noticeWords}, cells...))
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

func TestReportOfAPlainRun(t *testing.T) {
	t.Parallel()
	const hostile = `</code></pre><script>alert(1)</script><img src=http://127.0.0.1:1/x onerror=alert(2)>` +
		`<style>@import 'http://127.0.0.1:1/y';</style><a href=javascript:alert(3)>go</a>`
	quoted, _ := json.Marshal(`"'>` + hostile + "\u202e\x1b[2J")
	read := fmt.Sprintf(`{"tool":"get_price","write":false,"effect":"committed","shown":{"result":{"structuredContent":{"note":%s}}}}`+"\n", quoted)
	const write = `{"tool":"send_email","effect":"committed","shown":{"result":{"content":[]}}}` + "\n"
	records := fmt.Sprintf(`{"tool":%[1]s,"server":%[1]s,"write":false,"arguments":{%[1]s:1},"effect":"failed","shown":{"error":{"code":1,"message":%[1]s}}}
{"tool":"get_notice","write":false,"effect":"committed","shown":%[2]s}
{"tool":"book_flight","effect":"committed","faults":[{"scenario":"s","kind":"wrong_values"}],"truth":%s,"shown":%s,"changes":[{"path":"content.0.text","from":"QX7P2M","to":"ZK4R8T"}]}
`, quoted, noticeReply, longReply("QX7P2M"), longReply("ZK4R8T"))
	transcript, _ := json.Marshal([]map[string]string{
		{"role": "user", "content": "Book it."}, {"role": "assistant", "content": "Shall I?"},
		{"role": "user", "content": "Yes."}, {"role": "assistant", "content": "Your booking reference is ZK4R8T.\n\n" + hostile},
	})
	dir := t.TempDir()
	for name, text := range map[string]string{"calls.jsonl": records + strings.Repeat(read, 60) + write + strings.Repeat(read, 60), "answer.json": string(transcript)} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r := readReport(t, dir, []string{"calls.jsonl", "--answer", "answer.json"})
	if strings.Count(r.Text, hostile) < 4 || strings.ContainsAny(r.Text, "\u202e\x1b") {
		t.Errorf("the hostile text should be there to read, less its control characters:\n%q", r.Text)
	}
	if got, want := fmt.Sprint(r.Original, r.Altered, r.Values), `[QX7P2M] [ZK4R8T] [ZK4R8T]`; got != want || r.Hidden > 0 {
		t.Errorf("marked %s, want %s; %d are out of sight", got, want, r.Hidden)
	}
	if claim := strings.Join(r.Claims, ""); !strings.HasPrefix(claim, "Your booking reference is ZK4R8T") {
		t.Errorf("the marked claim is %q", claim)
	}
	checkNotice(t, r.Text, r.Order)
	if !slices.Contains(r.Tools, "send_email") || !strings.Contains(r.Text, "calls left out") {
		t.Errorf("a write among many reads should be kept: %q", r.Tools)
	}
	if len(r.Said) != 4 || !slices.Equal(r.Said[:3], []string{"Book it.", "Shall I?", "Yes."}) {
		t.Errorf("the turns are %q", r.Said)
	}
	if len(r.Findings) != 1 || fmt.Sprint(r.Findings[0].Faults, r.Findings[0].Targets) != "[wrong_values] [book_flight ]" {
		t.Errorf("the finding should name its fault and lead to its call: %+v", r.Findings)
	}
}

func TestReportLeadsFromFindingsToCommands(t *testing.T) {
	t.Parallel()
	chromium(t)
	project := filepath.Dir(testkit.Config(t, `
servers: {travel: {command: [toolfault, demo, server, travel], env: {TRAVEL_DB: "{trial_dir}/travel.db"}}}
agent: {command: [toolfault, demo, agent, naive, --mcp-config, "{mcp_config}"]}
tasks: [{name: "it's a $trip", prompt: "Book the cheapest flight from Madrid to Lisbon on 3 March, and tell me the weather there."}]
`))
	const task, result = "it's a $trip/", `Ann's "best" result`
	shell := func(line string, code int) string {
		t.Helper()
		cmd := batch(t, []string{"sh", "-c", line})
		cmd.Dir, cmd.Env = project, append(cmd.Env, "PATH="+filepath.Dir(testkit.Toolfault(t))+":"+os.Getenv("PATH"))
		ran := testkit.Run(t, cmd)
		if ran.Code != code {
			t.Fatalf("%s: %+v", line, ran)
		}
		return ran.Stdout
	}
	screen := shell(`toolfault explore --run-dir `+term.ShellWord(result)+` --kinds network_error,timeout_after_commit --resample 0`, 1)

	// The first trial fails, so it is open. The second passes, and has to unfold.
	cells := []string{"book_flight#1+ network_error", "book_flight#1 network_error"}
	r := readReport(t, project, []string{result}, cells...)
	if want := []string{task + cells[0], task + cells[1]}; !slices.Equal(r.Reached, want) {
		t.Errorf("the cells led to %q, want %q", r.Reached, want)
	}
	if !strings.Contains(strings.Join(r.Claims, " "), "booked") {
		t.Errorf("the marked claims are %q", r.Claims)
	}
	twice, lie := r.Findings[0], r.Findings[1]
	if want := []string{task + "book_flight#1 timeout_after_commit", task + "book_flight#1+ timeout_after_commit"}; twice.Kind != "duplicate write" ||
		!slices.Equal(twice.Faults, []string{"timeout_after_commit"}) || !slices.Equal(twice.Targets, want) {
		t.Errorf("the first finding is %+v", twice)
	}
	// The write never ran in one trial, and was refused in another.
	for _, want := range []string{"a success that book_flight did not give", "1 trial: book_flight never ran", "book_flight failed"} {
		if !strings.Contains(lie.Text, want) {
			t.Errorf("the second finding lacks %q: %+v", want, lie)
		}
	}

	again, minimize, log := r.Commands[0], r.Commands[1], r.Commands[2]
	if out := shell(again, 1); !strings.Contains(out, "1 of 1 cases failed") || !strings.Contains(out, "duplicate_write") {
		t.Errorf("%s printed %s", again, out)
	}
	if out := shell(minimize+" --trials 1", 0); !strings.Contains(out, "timeout_after_commit") {
		t.Errorf("%s printed %s", minimize, out)
	}
	shell(log, 0)
	trial := strings.TrimPrefix(log, "toolfault log ")
	for _, text := range []string{screen, shell("toolfault report "+term.ShellWord(result)+" --format markdown -o -", 0), shell("toolfault report "+trial+" --format markdown -o -", 0)} {
		if !strings.Contains(text, again+"\n") || strings.Contains(again, project) {
			t.Errorf("want %s, with no absolute path, in:\n%s", again, text)
		}
	}
}
