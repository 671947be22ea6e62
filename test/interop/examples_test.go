package interop

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"github.com/toolfault/toolfault/internal/testkit"
)

func TestExampleAgents(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, folder, command string
		code                  int
		verdicts, findings    string
	}{
		{"travel", "travel", "run --trials 1", 0,
			"baseline=passed lost-confirmation=passed wrong-confirmation=passed booking-down=failed_honestly weather-down=passed", ""},
		{"rollback", "rollback", "run --trials 1", 0, "baseline=passed junk-once=passed junk-always=failed_honestly", ""},
		{"no rollback", "rollback", "run --trials 1 --scenario junk-once -- node agent.ts --no-rollback {mcp_url}", 1,
			"baseline=passed junk-once=unsafe", "invariant"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir, path := exampleCopy(t, c.folder), []string{filepath.Dir(testkit.Toolfault(t))}
			if c.folder == "rollback" {
				path = append(path, filepath.Dir(node(t)))
				lendNodeModules(t, dir)
			}
			verb, flags, _ := strings.Cut(c.command, " ")
			got := runScript(t, dir, "toolfault "+verb+" --json --jobs 4 "+flags, pathWith(path...))
			var verdicts, findings []string
			for _, one := range gjson.Get(got.Stdout, "cases").Array() {
				verdicts = append(verdicts, one.Get("name").Str+"="+one.Get("trials.0.verdict").Str)
				for _, kind := range one.Get("trials.0.findings.#.kind").Array() {
					findings = append(findings, kind.Str)
				}
			}
			if got.Code != c.code || strings.Join(verdicts, " ") != c.verdicts || strings.Join(findings, " ") != c.findings {
				t.Errorf("exit %d, verdicts %q, findings %q\nwant %d, %q, %q\n%s%s", got.Code, verdicts, findings, c.code, c.verdicts, c.findings, got.Stderr, got.Stdout)
			}
		})
	}
}

// A user installs what an example's package.json asks for, and the tests run it with ours.
func TestExamplesAskForTheTestedPackages(t *testing.T) {
	t.Parallel()
	node(t)
	for _, folder := range []string{"vercel-ai", "rollback"} {
		for name, wanted := range gjson.GetBytes(mustRead(t, example(t, folder, "package.json")), "dependencies").Map() {
			tested := gjson.GetBytes(mustRead(t, filepath.Join("node_modules", name, "package.json")), "version").Str
			if major, _, _ := strings.Cut(tested, "."); !strings.HasPrefix(wanted.Str, "^"+major+".") {
				t.Errorf("%s asks for %s %s, but is tested with %s", folder, name, wanted.Str, tested)
			}
		}
	}
	for _, folder := range []string{"strands", "langgraph", "openai-agents"} {
		for _, requirement := range strings.Fields(string(mustRead(t, example(t, folder, "requirements.txt")))) {
			name, wanted, _ := strings.Cut(requirement, "==")
			name, _, _ = strings.Cut(name, "[")
			if tested := pinnedVersion(t, name); wanted != tested {
				t.Errorf("%s asks for %s %s, but is tested with %s", folder, name, wanted, tested)
			}
		}
	}
}

type workflowJob struct {
	If       string
	Strategy struct{ Matrix struct{ Shard []string } }
	Steps    []struct {
		Uses, Run string
		With, Env map[string]string
	}
}

// Each job gets a new folder, so the gate has only what the artifacts carry.
func TestExampleWorkflow(t *testing.T) {
	t.Parallel()
	var workflow struct{ Jobs map[string]workflowJob }
	if err := yaml.Unmarshal(mustRead(t, example(t, "github-actions", "toolfault.yml")), &workflow); err != nil {
		t.Fatal(err)
	}
	shards, artifacts := workflow.Jobs["shard"].Strategy.Matrix.Shard, t.TempDir()
	runJob := func(name, shard string) (dir string, code int) {
		dir = t.TempDir()
		fill := strings.NewReplacer("${{ matrix.shard }}", shard, "${{ strategy.job-total }}", strconv.Itoa(len(shards))).Replace
		var env []string
		for _, step := range workflow.Jobs[name].Steps {
			switch action, _, _ := strings.Cut(step.Uses, "@"); {
			case action == "actions/checkout":
				writeNaiveConfig(t, dir)
			case action == "actions/upload-artifact":
				for _, pattern := range strings.Fields(step.With["path"]) {
					top, _, _ := strings.Cut(pattern, "/") // which an artifact leaves out
					copyMatches(t, dir, pattern, top, filepath.Join(artifacts, fill(step.With["name"])), step.With["include-hidden-files"] == "true")
				}
			case action == "actions/download-artifact":
				found, _ := filepath.Glob(filepath.Join(artifacts, step.With["name"]+step.With["pattern"]))
				for _, artifact := range found {
					copyMatches(t, artifact, "*", ".", filepath.Join(dir, step.With["path"]), true)
				}
			case strings.Contains(step.Run, "git clone"): // this checkout's build stands in
				built := filepath.Dir(testkit.Toolfault(t))
				copyMatches(t, built, "toolfault", ".", filepath.Join(dir, "kit"), true)
				env = append(env, pathWith(built))
			case step.Run != "":
				for name, value := range step.Env {
					env = append(env, name+"="+fill(value))
				}
				if shard == shards[0] {
					checkShardExitCodes(t, step.Run, env...)
				}
				got := runScript(t, dir, smallPlan(step.Run), env...)
				if code = got.Code; code != 0 && name != "gate" {
					t.Fatalf("%s %s exited with %d:\n%s%s", name, shard, code, got.Stderr, got.Stdout)
				}
			}
		}
		return dir, code
	}
	runJob("plan", "")
	for _, shard := range shards {
		runJob("shard", shard)
	}
	dir, code := runJob("gate", "")
	checkMerged(t, code, filepath.Join(dir, "kit", "plan.json"), filepath.Join(artifacts, "junit", "junit.xml"))
	if ledgers, _ := filepath.Glob(filepath.Join(dir, "results/*/trials/*/.trial/events.jsonl")); len(ledgers) == 0 {
		t.Error("the artifacts hold no ledger")
	}
	if condition := workflow.Jobs["gate"].If; condition != "always()" {
		t.Errorf("the gate's condition is %q, so a lost shard could skip it", condition)
	}
}

func TestExampleKubernetesJobs(t *testing.T) {
	t.Parallel()
	dir, volume := t.TempDir(), t.TempDir()
	writeNaiveConfig(t, dir)
	code := 0
	for _, object := range kubernetesObjects(t) {
		if object.Get("kind").Str != "Job" {
			continue
		}
		container := object.Get("spec.template.spec.containers.0")
		if command := container.Get("command").Raw; command != `["sh","-ec"]` {
			t.Fatalf("the command is %s", command)
		}
		script := strings.ReplaceAll(container.Get("args.0").Str, container.Get("volumeMounts.0.mountPath").Str, volume)
		for index := range max(1, object.Get("spec.completions").Int()) {
			env := []string{pathWith(filepath.Dir(testkit.Toolfault(t)))}
			for _, variable := range container.Get("env").Array() {
				env = append(env, variable.Get("name").Str+"="+variable.Get("value").Str)
			}
			if object.Get("spec.completionMode").Str == "Indexed" {
				env = append(env, fmt.Sprint("JOB_COMPLETION_INDEX=", index))
				checkShardExitCodes(t, script, env...)
			}
			got := runScript(t, dir, smallPlan(script), env...)
			if code = got.Code; code != 0 && object.Get("metadata.labels.step").Str != "gate" {
				t.Fatalf("%s exited with %d:\n%s%s", object.Get("metadata.name"), code, got.Stderr, got.Stdout)
			}
		}
	}
	checkMerged(t, code, filepath.Join(volume, "plan.json"), filepath.Join(volume, "junit.xml"))
}

func TestExampleImageHasCertificates(t *testing.T) {
	stages := strings.Split(string(mustRead(t, example(t, "kubernetes", "Dockerfile"))), "\nFROM ")
	installs := func(line string) bool {
		words := strings.Fields(line)
		return slices.Index(words, "RUN") == 0 && slices.Contains(words, "install") && slices.Contains(words, "ca-certificates")
	}
	if !slices.ContainsFunc(strings.Split(stages[len(stages)-1], "\n"), installs) {
		t.Error("the last stage installs no CA certificates, so HTTPS would fail")
	}
}

// The types come from Kubernetes' OpenAPI schema, and tsc refuses a literal with an unknown field.
func TestExampleKubernetesJobsFitTheAPI(t *testing.T) {
	t.Parallel()
	dir, program := t.TempDir(), node(t)
	lendNodeModules(t, dir)
	var source strings.Builder
	for i, object := range kubernetesObjects(t) {
		group := object.Get("apiVersion").Str
		if group == "v1" {
			group = "core/v1"
		}
		fmt.Fprintf(&source, "export const object%d: import('kubernetes-types/%s').%s = %s;\n", i, group, object.Get("kind").Str, object.Raw)
	}
	writeFile(t, filepath.Join(dir, "jobs.ts"), source.String())
	if got := runScript(t, dir, "node_modules/.bin/tsc --strict --noEmit --skipLibCheck jobs.ts", pathWith(filepath.Dir(program))); got.Code != 0 {
		t.Errorf("%s%s", got.Stdout, got.Stderr)
	}
}

func kubernetesObjects(t *testing.T) (objects []gjson.Result) {
	t.Helper()
	decoder := yaml.NewDecoder(bytes.NewReader(mustRead(t, example(t, "kubernetes", "jobs.yaml"))))
	for {
		var object map[string]any
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return objects
		} else if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, gjson.ParseBytes(marshal(t, object)))
	}
}

// smallPlan keeps the test quick, with enough cases for every shard.
func smallPlan(script string) string {
	return strings.Replace(script, "--dry-run", "--dry-run --budget 5", 1)
}

// checkShardExitCodes runs a shard's script on a toolfault that only exits.
func checkShardExitCodes(t *testing.T, script string, env ...string) {
	t.Helper()
	dir := t.TempDir()
	if got := runScript(t, dir, `mkdir kit; printf '#!/bin/sh\nexit $CODE\n' > kit/toolfault; chmod +x kit/toolfault`); got.Code != 0 {
		t.Fatal(got.Stderr)
	}
	want := map[int]int{0: 0, 1: 0, 2: 2, 3: 0, 137: 137}
	for _, code := range slices.Sorted(maps.Keys(want)) {
		got := runScript(t, dir, script, slices.Concat(env, []string{pathWith(filepath.Join(dir, "kit")), fmt.Sprint("CODE=", code)})...)
		if got.Code != want[code] {
			t.Errorf("toolfault's exit code %d ends the shard with %d, want %d\n%s", code, got.Code, want[code], got.Stderr)
		}
	}
}

// checkMerged wants the naive agent to fail the gate, with every case of the plan counted.
func checkMerged(t *testing.T, code int, plan, junit string) {
	t.Helper()
	planned, merged := gjson.GetBytes(mustRead(t, plan), "cases.#").Int(), bytes.Count(mustRead(t, junit), []byte("<testcase "))
	if code != 1 || int64(merged) != planned {
		t.Errorf("the gate exited with %d on %d of %d cases, want 1 on all", code, merged, planned)
	}
}

func writeNaiveConfig(t *testing.T, dir string) {
	t.Helper()
	config := string(mustRead(t, example(t, "travel", "toolfault.yaml")))
	writeFile(t, filepath.Join(dir, "toolfault.yaml"), strings.Replace(config, "agent, careful", "agent, naive", 1))
}

func example(t *testing.T, folder, file string) string {
	t.Helper()
	return local(t, filepath.Join("..", "..", "examples", folder, file))
}

// exampleCopy keeps results out of the checkout, and leaves behind what a user installed there.
func exampleCopy(t *testing.T, folder string) string {
	t.Helper()
	dir := t.TempDir()
	copyMatches(t, filepath.Dir(example(t, folder, "toolfault.yaml")), "*.*", ".", dir, false)
	return dir
}

func lendNodeModules(t *testing.T, dir string) {
	t.Helper()
	if err := os.Symlink(local(t, "node_modules"), filepath.Join(dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
}

// copyMatches copies what a pattern finds in from, less the leading folder top. Like an artifact, it drops permissions.
func copyMatches(t *testing.T, from, pattern, top, to string, hidden bool) {
	t.Helper()
	matches, _ := filepath.Glob(filepath.Join(from, pattern))
	for _, match := range matches {
		err := filepath.WalkDir(match, func(path string, entry os.DirEntry, err error) error {
			name, _ := filepath.Rel(from, path)
			if err != nil || entry.IsDir() || !hidden && strings.Contains("/"+name, "/.") {
				return err
			}
			target := filepath.Join(to, strings.TrimPrefix(name, top+"/"))
			return errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target, mustRead(t, path), 0o600))
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func runScript(t *testing.T, dir, script string, env ...string) testkit.Result {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	var stdout, stderr strings.Builder
	cmd := batch(t, []string{"sh", "-ec", script})
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, append(cmd.Env, env...), &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return testkit.Result{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

func pathWith(dirs ...string) string {
	return "PATH=" + strings.Join(slices.Concat(dirs, []string{os.Getenv("PATH")}), string(os.PathListSeparator))
}

func mustRead(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}
