package agentbreak

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"strconv"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/ledger"
)

// A storedRun is a whole run, ignoring any resets. A scorecard is nil if its target had no call.
type storedRun struct {
	ID        string          `json:"id"`
	Timestamp float64         `json:"timestamp"`
	Label     *string         `json:"label"`
	Model     *modelScorecard `json:"llm_scorecard"`
	MCP       *mcpScorecard   `json:"mcp_scorecard"`
	// Scenarios lists only those that fired, since the ledger records no others.
	Scenarios []firedScenario `json:"scenarios"`
	// Error says why the run can't be read.
	Error string `json:"error,omitempty"`
}

type firedScenario struct {
	Name   string      `json:"name"`
	Target call.Target `json:"target"`
	Fault  struct {
		Kind string `json:"kind"`
	} `json:"fault"`
}

// listHistory leaves out the current run, which AgentBreak stores only on exit.
func (v *View) listHistory(w http.ResponseWriter, r *http.Request) {
	text := cmp.Or(r.URL.Query().Get("limit"), "20")
	limit, err := strconv.Atoi(text)
	if err != nil {
		WriteError(w, http.StatusUnprocessableEntity, fmt.Sprintf("limit is %q; expected a whole number", text))
		return
	}
	runs := []storedRun{}
	for _, dir := range v.stored() {
		if len(runs) == limit { // a negative limit is never reached, and so lists all
			break
		}
		if filepath.Base(dir) == filepath.Base(v.dir) {
			continue
		}
		if run, isRun := readStored(dir); isRun {
			runs = append(runs, run)
		}
	}
	respond(w, http.StatusOK, map[string][]storedRun{"runs": runs})
}

func (v *View) showStored(w http.ResponseWriter, id string) {
	for _, dir := range v.stored() {
		if filepath.Base(dir) != id {
			continue
		}
		if run, isRun := readStored(dir); run.Error != "" {
			respond(w, http.StatusInternalServerError, run)
			return
		} else if isRun {
			respond(w, http.StatusOK, run)
			return
		}
	}
	WriteError(w, http.StatusNotFound, fmt.Sprintf("no run has the id %q; %shistory lists the ids", id, RoutePrefix))
}

// readStored reports false for a directory with no ledger, such as a result of many trials.
func readStored(dir string) (run storedRun, isRun bool) {
	run.ID = filepath.Base(dir)
	info, err := ledger.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return run, false
	}
	var t *tally
	if err == nil {
		t, err = tallyOf(ledger.Read(dir, nil))
	}
	if err != nil {
		run.Error = err.Error()
		return run, true
	}
	run.Timestamp = float64(info.Started.UnixMilli()) / 1000
	if info.Label != "" {
		run.Label = &info.Label
	}
	if t.model.RequestsSeen > 0 {
		run.Model = &t.model
	}
	if t.mcp.RequestsSeen > 0 {
		run.MCP = &t.mcp
	}
	run.Scenarios = append(firedOn(call.LLMChat, t.model.Scenarios), firedOn(call.MCPTool, t.mcp.Scenarios)...)
	return run, true
}

func firedOn(target call.Target, lines []*scenarioLine) []firedScenario {
	fired := make([]firedScenario, len(lines))
	for i, line := range lines {
		fired[i].Name, fired[i].Target, fired[i].Fault.Kind = line.Name, target, line.Kind
	}
	return fired
}
