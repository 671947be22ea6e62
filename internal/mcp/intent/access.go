package intent

import (
	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// ForCall returns the tool as one call uses it: a tool that runs any SQL reads
// when it is given a SELECT. Only the config or the server can declare a read.
func ForCall(tool call.Tool, arguments []byte) call.Tool {
	if write, found := configuredWrite(tool, arguments); found {
		tool.Write, tool.DeclaredRead = write, !write
	} else if !tool.DeclaredRead {
		if inside, found := lookInside(tool.Name, arguments); found {
			tool.Write = inside.writes == Yes || inside.writes == Maybe && (tool.Write || inside.overHTTP)
		}
	}
	return tool
}

func configuredWrite(tool call.Tool, arguments []byte) (write, found bool) {
	switch rules := rulesOf(tool); {
	case matchesAny(rules.WriteWhen, rawjson.View(arguments), arguments):
		return true, true
	case matchesAny(rules.ReadWhen, rawjson.View(arguments), arguments):
		return false, true
	case rules.Write != nil:
		return *rules.Write, true
	}
	return false, false
}

// Recorded returns the tool as a recorded call used it. A record may say only
// that the tool as a whole can write, so the call is looked at again.
func Recorded(tool call.Tool, arguments []byte) call.Tool {
	tool.DeclaredRead = !tool.Write
	// A name that starts with a reading verb is recorded as a write only on someone's word.
	if tool.Write && endsInReadingVerb(tool.Name) && !startsWithReadingVerb(tool.Name) {
		tool.Write = false
	}
	return ForCall(tool, arguments)
}

// RunsCode reports whether a call carries SQL or a shell command, so that its tool's name says little.
func RunsCode(tool string, arguments []byte) bool {
	inside, found := lookInside(tool, arguments)
	return found && inside.action == ""
}
