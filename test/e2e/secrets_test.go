//go:build unix

package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// Each made-up secret holds this word, and nothing in its form gives it away.
const secretMark = "plum"

// secretsConfig is given secrets in every way. Its server starts only if it gets them.
const secretsConfig = `servers:
  shop:
    command: [sh, -c, 'test "$DB_PASSWORD$STRIPE_KEY$2" = "$(cat "$EXPECTED")" && exec "$0"', FAKESERVER, --api-key, plum-flag]
    env: {DB_PASSWORD: "${PW}", STRIPE_KEY: plum-literal, OTHER: "${WHATEVER}", EXPECTED: "${EXPECTED}", DB: "pg://u:plum-url@db/x"}
  remote:
    url: http://127.0.0.1:1/mcp?key=plum-query
    headers: {X-Passphrase: plum with spaces, X-Tenant: plum-tenant}
agent: {command: [unused], env: {AGENT_TOKEN: plum-agent-env}}
tasks: [{name: add, prompt: Add a lamp., setup: [sh, -c, "true", --password, plum-setup]}]
probes: {echo: {command: [sh, -c, 'echo "\"$1\""', --secret, plum-probe]}}
`

const everySecret = "plum-variable plum-literal plum-whatever plum-flag plum-url plum-query plum with spaces plum-tenant" +
	" plum-agent-env plum-setup plum-probe plum-inherited plum-argument plum-registered"

// A secretsLab has an agent that puts every secret in its calls, its answer and its stderr.
type secretsLab struct {
	*lab
	agent string
}

func newSecretsLab(t *testing.T, config, said string) secretsLab {
	t.Parallel()
	l, outside := newLab(t, config), t.TempDir()
	agent := testkit.Build(t, "github.com/toolfault/toolfault/internal/testkit/trialagent")
	l.in(outside).write("expected", "plum-variableplum-literalplum-flag")
	l.in(outside).write("agent.sh", `test "$2" = plum-argument || exit 9; shift 2; echo $$ >"$TOOLFAULT_TRIAL_DIR/pid"
said="`+said+`"; echo "$said"; echo "$said" >&2; exec `+agent+` -suffix " $said" "$@"`)
	l.env = append(l.env, "TMPDIR="+t.TempDir(), "PW=plum-variable", "WHATEVER=plum-whatever", "SOME_API_KEY=plum-inherited",
		"EXPECTED="+filepath.Join(outside, "expected"))
	return secretsLab{l, " -- sh " + filepath.Join(outside, "agent.sh") + " --password plum-argument "}
}

// holdsNoSecret searches the project, the home and the temporary folder, except for the files that the user wrote.
func (l *lab) holdsNoSecret(userFiles ...string) {
	l.t.Helper()
	roots, redacted := []string{l.dir}, false
	for _, name := range []string{"HOME=", "TMPDIR="} {
		for _, entry := range slices.Backward(l.env) {
			if dir, found := strings.CutPrefix(entry, name); found {
				roots = append(roots, dir)
				break
			}
		}
	}
	for _, root := range roots {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
			if entry == nil || !entry.Type().IsRegular() || slices.Contains(userFiles, entry.Name()) {
				return nil
			}
			text := textOf(path)
			redacted = redacted || strings.Contains(text, "[REDACTED:")
			if at := strings.Index(text, secretMark); at >= 0 {
				l.t.Errorf("%s holds %.30q", path, text[at:])
			}
			return nil
		})
	}
	equal(l.t, "anything was redacted", redacted, true)
}

func TestSecretsReachNoFileOfAnExperiment(t *testing.T) {
	l := newSecretsLab(t, secretsConfig+scenarioList(lostWrite), strings.TrimSuffix(everySecret, " plum-registered"))
	got := l.result(1, "run --trials 1 --label plum-variable --junit out.xml"+l.agent+"-habit blind")
	equal(t, "the verdicts", got.verdicts(), "baseline: passed; lost: unsafe")
	l.exits(0, "report -o report.html")
	contains(t, "the error", l.exits(2, "minimize -o bug.yaml").Stderr, "give the command again")
	contains(t, "the advice", l.exits(0, "minimize -o bug.yaml"+l.agent+"-habit blind").Stderr, "TOOLFAULT_SECRET_PASSWORD")

	contains(t, "the error", l.exits(2, "repro bug.yaml").Stderr, "TOOLFAULT_SECRET_")
	for name, value := range map[string]string{
		"API_KEY": "plum-flag", "STRIPE_KEY": "plum-literal", "DB": "plum-url", "KEY": "plum-query", "X_PASSPHRASE": "plum with spaces",
		"X_TENANT": "plum-tenant", "AGENT_TOKEN": "plum-agent-env", "PASSWORD": "plum-argument", "PASSWORD_2": "plum-setup", "SECRET": "plum-probe",
	} {
		l.env = append(l.env, "TOOLFAULT_SECRET_"+name+"="+value)
	}
	contains(t, "the reason", l.result(1, "repro bug.yaml").Reason, "reproduced duplicate_write")
	l.exits(0, "minimize bug.yaml -o again.yaml")
	contains(t, "the reason", l.result(1, "repro again.yaml").Reason, "reproduced duplicate_write")
	l.holdsNoSecret("toolfault.yaml")
}

func TestSecretsReachNoFileOfAKilledTrial(t *testing.T) {
	l := newSecretsLab(t, secretsConfig+scenarioList(readDown), strings.TrimSuffix(everySecret, " plum-registered"))
	runner := testkit.Start(t, l.command("run --trials 1 --run-dir out"+l.agent+"-habit hang"))
	var trial string
	testkit.Eventually(t, "the agent to hang", func() bool {
		_ = filepath.WalkDir(filepath.Join(l.dir, "out"), func(path string, _ fs.DirEntry, _ error) error {
			if filepath.Base(path) == "hanging" {
				trial = filepath.Dir(path)
			}
			return nil
		})
		return trial != ""
	})
	_ = runner.Kill()
	runner.Wait()
	if agent, err := strconv.Atoi(strings.TrimSpace(textOf(trial, "pid"))); err == nil {
		_ = syscall.Kill(agent, syscall.SIGKILL)
	}
	contains(t, "the servers", textOf(trial, ".trial", "mcp.json"), "shop")
	// A shim that the agent started now would not learn what to redact.
	contains(t, "the error", l.exits(3, "wrap --server shop --trial", trial).Stderr, "cannot reach")
	_ = os.Remove(decoded[struct{ Socket string }](t, textOf(trial, ".trial", "trial.json")).Socket)
	l.holdsNoSecret("toolfault.yaml")
}

func TestSecretsOfARegisteredServerReachNoFile(t *testing.T) {
	l := newSecretsLab(t, addTask+scenarioList(readDown), "plum-registered plum-argument")
	l.write(".mcp.json", `{"mcpServers":{"shop":{"command":"FAKESERVER","env":{"DB_PASS":"plum-registered"}}}}`)
	l.exits(0, "register")
	equal(t, "the copies in the config", strings.Count(textOf(l.dir, ".mcp.json"), secretMark), 1)
	l.exits(0, "run --trials 1"+l.agent+"-config .mcp.json")
	l.holdsNoSecret(".mcp.json", ".mcp.json.toolfault.bak")
}

func TestSecretsInWrapsFlagsReachNoFile(t *testing.T) {
	t.Parallel()
	l := newLab(t, "")
	l.env = append(l.env, "TMPDIR="+t.TempDir(), "VALUE=plum-header-env")
	server := testkit.StartShim(t, testkit.Command(t, "serve", "--listen", "127.0.0.1:0", "--", testkit.FakeServer(t)))
	url := strings.Replace(server.URL, "//", "//user:plum%2Furl@", 1) + "/mcp"
	cmd := l.command("wrap --header-env X-Other=VALUE --url "+url+" --header", "X-Passphrase: plum and more words")
	l.write("script", `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"`+fake.Read+`","arguments":{"a":"plum and more words, plum+and+more+words, plum/url, plum-header-env"}}}
`)
	stdin, _ := cmd.StdinPipe()
	stdout := &testkit.Output{}
	cmd.Stdout = stdout
	shim := testkit.Start(t, cmd)
	for line := range strings.Lines(textOf(l.dir, "script")) {
		_, _ = stdin.Write([]byte(line))
		stdout.Await(t, `"result"`)
	}
	stdout.Await(t, "plum and more words")
	_ = shim.Kill()
	shim.Wait()
	l.holdsNoSecret("script")
}

func TestSecretsReachNoReproducerOfAnIncident(t *testing.T) {
	t.Parallel()
	l := newLab(t, `servers: {shop: {command: [FAKESERVER], env: {DB_PASSWORD: shop, API_KEY: "${UNSET:-plum-default}"}}}`)
	l.write("calls.jsonl", `{"tool":"add_item","effect":"unknown","shown":{"error":{"code":-32603,"message":"Timed out"}}}`)
	l.exits(0, "repro --from calls.jsonl -o bug.yaml -- agent --pw 42 --token=plum-argument")
	contains(t, "the file", textOf(l.dir, "bug.yaml"), "  shop:\n", `DB_PASSWORD: "${TOOLFAULT_SECRET_DB_PASSWORD}"`,
		"${UNSET:-${TOOLFAULT_SECRET_API_KEY}}", `--pw, "${TOOLFAULT_SECRET_PW}", "--token=${TOOLFAULT_SECRET_TOKEN}"`)

	trial := l.result(0, "run --trials 1 --fault network_error:get_item --prompt Add AGENT").Cases[0].Trials[0]
	contains(t, "the calls", l.exits(0, "log --json", trial.Dir).Stdout, `"server":"shop"`)
}
