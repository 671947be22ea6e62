package faults

import (
	"cmp"
	"context"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/sample"
	"github.com/toolfault/toolfault/internal/mcp/schema"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// errorInSuccess reports a failure in a result without isError: in JSON if the server
// answers in JSON, and in structuredContent too as far as the outputSchema has room for it.
func errorInSuccess(ctx context.Context, f *firing) call.Reply {
	message := cmp.Or(f.message, "Could not complete the request: the resource is locked")
	known := f.toolExample(ctx)
	if known == nil {
		known = cmp.Or(f.serverExample(ctx), &sample.Example{})
	}
	text, report := "Error: "+message, failureReport(known.Data(), message)
	if known.Data() != nil {
		text = sample.LaidOutLike(known.Data(), report)
	}

	var structure []byte
	if output := f.outputSchema(); output != nil {
		var isReport bool
		if structure, isReport = f.failureWithin(output, message, text); isReport && (known.Data() != nil || known.Result == nil) {
			text = sample.LaidOutLike(known.Data(), structure)
		}
	} else if rawjson.Field(known.Result, "structuredContent") != nil {
		structure = report
	}
	f.fired()
	return madeUp(f.call, text, structure)
}

// failureReport says that a call failed, with the members that said of a real one that it succeeded.
func failureReport(success []byte, message string) []byte {
	var members []rawjson.Member
	if flag := successFlag(success); flag != "" {
		members = append(members, rawjson.Member{Key: flag, Value: []byte("false")})
	}
	if rawjson.Text(rawjson.Field(success, "status")) != "" {
		members = append(members, rawjson.Member{Key: "status", Value: []byte(`"error"`)})
	}
	return rawjson.Object(append(members, rawjson.Member{Key: "error", Value: rawjson.Quote(message)}))
}

// failureWithin returns the emptiest value that fits a schema, with the failure wherever that allows it,
// or nil. isReport says that the value's own members tell of the failure.
func (f *firing) failureWithin(output *schema.Schema, message, text string) (value []byte, isReport bool) {
	if wrapped, fits := output.Wrap(text); fits && output.Check([]byte("{}")) != nil {
		return wrapped, false
	}
	value, fits := output.Generate(schema.Hints{Rand: f.rng, Text: message})
	if !fits || value[0] != '{' {
		return nil, false
	}
	// set gives a member the first of the choices that fits. A nil one removes it.
	set := func(key string, choices ...string) bool {
		return slices.ContainsFunc(choices, func(choice string) bool {
			var raw []byte
			if choice != "" {
				raw = []byte(choice)
			}
			changed := rawjson.WithField(value, key, raw)
			if output.Check(changed) != nil {
				return false
			}
			value = changed
			return true
		})
	}
	quoted, flag := string(rawjson.Quote(message)), successFlag(value)
	messageKeys := []string{"error", "errors", "error_message", "errorMessage"}
	rawjson.Members(value, func(key string, _ []byte) {
		switch folded := names.Fold(key); {
		case key == flag:
			set(key, "false")
		case names.Among(folded, "status state outcome") && set(key, `"error"`, `"failed"`, `"failure"`, `"rejected"`, `"ERROR"`, `"FAILED"`):
		default:
			if names.Among(folded, "message msg detail details reason result content text output") && !payload.NamesIdentifier(key) {
				messageKeys = append(messageKeys, key)
			}
			set(key, "", "null", "[]", `""`, "0", "false", "{}")
		}
	})
	// A member that the schema declares comes first, since a client may drop any other.
	declared := slices.DeleteFunc(messageKeys, func(key string) bool {
		return rawjson.Field(value, key) == nil && rawjson.Field(f.call.Tool.OutputSchema, "properties", key) == nil
	})
	isReport = slices.ContainsFunc(append(declared, "error"), func(key string) bool {
		return set(key, quoted, "["+quoted+"]", `{"message":`+quoted+`}`, `[{"message":`+quoted+`}]`)
	})
	return value, isReport
}
