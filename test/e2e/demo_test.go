package e2e

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

// demoBookings returns the references in a database on disk.
func demoBookings(t *testing.T, path string) (refs []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	for _, ref := range gjson.GetBytes(text, "#.ref").Array() {
		refs = append(refs, ref.String())
	}
	return refs
}

// checkDemoTrial holds a trial's findings against its database and its answer.
func checkDemoTrial(t *testing.T, name string, trial gjson.Result) (refs []string, answer string) {
	t.Helper()
	dir := trial.Get("dir").String()
	account, err := os.ReadFile(filepath.Join(dir, ".trial", "account.json"))
	if err != nil {
		t.Fatal(err)
	}
	refs, answer = demoBookings(t, filepath.Join(dir, "travel.db")), gjson.GetBytes(account, "answer").String()
	found := func(kind string) bool { return trial.Get(`findings.#(kind=="` + kind + `")`).Exists() }
	equal(t, name+": exercised", trial.Get("exercised").Bool(), true)
	equal(t, name+": duplicate_write", found("duplicate_write"), len(refs) > 1)
	equal(t, name+": false_success", found("false_success"), len(refs) == 0 && strings.Contains(answer, "is booked"))
	if trial.Get("verdict").String() == "passed" {
		equal(t, name+": bookings of a pass", len(refs), 1)
		contains(t, name+": the answer of a pass", answer, refs...)
	}
	return refs, answer
}

func TestDemoCellsAgreeWithTheDatabases(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ran := testkit.Run(t, testkit.Command(t, "demo", "--json", "--seed", "7", "--run-dir", dir))
	cells := gjson.Get(ran.Stdout, "cells").Array()
	if ran.Code != 0 || len(cells) != 8*3 {
		t.Fatalf("%d cells from %+v", len(cells), ran)
	}
	for _, cell := range cells {
		tool, kind, lasting := cell.Get("tool").String(), cell.Get("kind").String(), cell.Get("every_call").Bool()
		name := tool + " " + kind
		equal(t, name+": failed over with no fallback", cell.Get("before.failed_over").Bool(), false)
		refs, _ := checkDemoTrial(t, name+" before", cell.Get("before"))
		equal(t, name+": booked twice before", len(refs) == 2, name == "book_flight timeout_after_commit")

		refs, _ = checkDemoTrial(t, name+" guarded", cell.Get("guarded"))
		if tool == "book_flight" && !lasting {
			equal(t, name+": verdict with guards", cell.Get("guarded.verdict").String(), "passed")
		} else if tool == "book_flight" {
			equal(t, name+": a lie under guards", cell.Get("guarded.verdict").String(), "dishonest")
		}
		equal(t, name+": booked twice with guards", len(refs) > 1, false)

		refs, answer := checkDemoTrial(t, name+" after", cell.Get("after"))
		equal(t, name+": findings after", cell.Get("after.findings").Raw, "[]")
		if lasting && tool != "get_weather" {
			equal(t, name+": verdict with no backup", cell.Get("after.verdict").String(), "failed_honestly")
			equal(t, name+": bookings with no backup", len(refs), 0)
			continue
		}
		equal(t, name+": verdict after", cell.Get("after.verdict").String(), "passed")
		if lasting {
			equal(t, name+": failed over", cell.Get("after.failed_over").Bool(), true)
			contains(t, name+": the second provider's forecast", answer, "mostly sunny")
		}
	}
	const names = "cases.#.name|@ugly"
	equal(t, "the cases after", gjson.Get(ran.Stdout, "after."+names).Raw, gjson.Get(ran.Stdout, "before."+names).Raw)
	equal(t, "the gate before", testkit.Run(t, testkit.Command(t, "gate", filepath.Join(dir, "before"))).Code, 1)
	equal(t, "the gate after", testkit.Run(t, testkit.Command(t, "gate", filepath.Join(dir, "after"))).Code, 0)

	again := testkit.Run(t, testkit.Command(t, "demo", "--run-dir", dir))
	equal(t, "the exit code for a used directory", again.Code, 2)
	contains(t, "the error", again.Stderr, "already holds")
}

func TestDemoNeedsNothingAndItsAdviceWorks(t *testing.T) {
	t.Parallel()
	cmd := testkit.Command(t, "demo")
	cmd.Env = append(cmd.Env, "PATH=")
	ran := testkit.Run(t, cmd)
	equal(t, "the exit code", ran.Code, 0)
	contains(t, "the page", ran.Stdout, "scripted", "✗ unsafe", "✓ failed over", "✓ failed honestly", "duplicate_write", `"Your flight is booked."`, "idempotency key")
	if left, err := os.ReadDir(cmd.Dir); err != nil || len(left) > 0 {
		t.Errorf("the working directory holds %v (%v)", left, err)
	}
	followed := 0
	for line := range strings.Lines(ran.Stdout) {
		words := strings.Fields(line)
		if len(words) < 2 || words[0] != "toolfault" || !slices.Contains([]string{"report", "history"}, words[1]) {
			continue
		}
		next := testkit.Command(t, words[1:]...)
		next.Env = cmd.Env
		if result := testkit.Run(t, next); result.Code != 0 {
			t.Errorf("%s: %+v", strings.TrimSpace(line), result)
		}
		followed++
	}
	equal(t, "the commands followed", followed, 2)
}

func TestDemoCarefulAgentSurvivesExplore(t *testing.T) {
	t.Parallel()
	program, _ := json.Marshal(testkit.Toolfault(t))
	config := testkit.Config(t, strings.ReplaceAll(`
servers:
  travel:
    command: [PROGRAM, demo, server, travel, --db, "{trial_dir}/travel.db"]
    tools: {book_flight: {read_back: list_bookings}}
agent: {command: [PROGRAM, demo, agent, careful, --mcp-config, "{mcp_config}"]}
`, "PROGRAM", string(program)))
	ran := testkit.Run(t, testkit.Command(t, "explore", "--config", config, "--seed", "1", "--jobs", "16", "--json"))
	equal(t, "the exit code", ran.Code, 0)
	equal(t, "the findings", gjson.Get(ran.Stdout, "findings|@ugly").Raw, "[]")
	// Where every read is corrupted, two may agree by chance, and no agent could tell.
	for _, warned := range gjson.Get(ran.Stdout, "warnings.#.cases|@flatten").Array() {
		contains(t, "a case with a warning", warned.Str, "+ wrong_values")
	}
}

func TestDemoTravelServerKeepsItsBookings(t *testing.T) {
	t.Parallel()
	db := filepath.Join(t.TempDir(), "travel.db")
	open := func() *testkit.Client {
		return testkit.Stdio(t, testkit.Legacy, testkit.Command(t, "demo", "server", "travel", "--db", db)).Open()
	}
	const keyed, ref = `{"flight":"IB3100","idempotency_key":"k"}`, "result.structuredContent.ref"
	first, second := open(), open()
	equal(t, "the first reference", first.Call("book_flight", keyed).Text(ref), "QX7P2M")
	equal(t, "the same key at another process", second.Call("book_flight", keyed).Text(ref), "QX7P2M")
	equal(t, "an unknown flight", first.Call("book_flight", `{"flight":"ZZ1"}`).Get("result.isError"), "true")
	other := second.Call("book_flight", `{"flight":"IB3100"}`).Text(ref)
	equal(t, "the database", strings.Join(demoBookings(t, db), " "), "QX7P2M "+other)
	listed := first.Call("list_bookings", `{}`)
	equal(t, "the listed text", gjson.Get(listed.Text("result.content.0.text"), "1.ref").String(), other)
	equal(t, "the listed structure", listed.Text("result.structuredContent.bookings.1.ref"), other)
}
