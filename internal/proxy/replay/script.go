package replay

import (
	"cmp"
	"fmt"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/script"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// ScriptOf returns the tool calls of the run that arg names, or of a result's first trial, for the
// scripted model. It leaves out the agent's retries, and the calls that the server itself refused.
func ScriptOf(arg, configDir string) ([]script.Call, error) {
	paths, err := ledgersOf(arg, configDir, "")
	if err != nil {
		return nil, err
	} else if len(paths) == 0 {
		return nil, fmt.Errorf("%s holds no trial", arg)
	}
	gathered, err := evidence.Load(paths[0], nil, nil)
	if err != nil {
		return nil, err
	}
	var recorder script.Recorder
	recordedIn := originalDirOf(paths[0])
	for _, c := range evidence.New(gathered).Calls {
		succeeded := c.Told == evidence.Success
		if cmp.Or(c.Method, call.ToolsCall) != call.ToolsCall || !succeeded && (c.Next != nil || len(c.Faults) == 0) {
			continue
		}
		var shown []byte
		if succeeded && c.Shown != nil {
			shown = maskTrialDir(c.Shown.Result, recordedIn)
		}
		recorder.Add(script.Call{Server: c.Server, Tool: c.Tool, Arguments: maskTrialDir(c.Arguments, recordedIn)}, shown)
	}
	if recorder.Calls == nil {
		return nil, fmt.Errorf("%s holds no tool call to make again", arg)
	}
	return recorder.Calls, nil
}
