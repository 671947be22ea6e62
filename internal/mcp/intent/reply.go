package intent

import (
	"regexp"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// Errors are short. A longer reply is not looked into, unless the config has patterns for it.
const maxErrorSize, maxReadErrorSize = 16 << 10, 512

// A Reply is the result or the error of a JSON-RPC reply.
type Reply struct{ Result, Error []byte }

// EffectOf corrects what a reply's form says by what is in it: a result without
// isError may report a failure, and an error may only say that the server gave up
// waiting. The tool is as ForCall or Recorded returned it.
func EffectOf(tool call.Tool, arguments []byte, reply Reply, byForm call.Effect) call.Effect {
	// A result whose effect is unknown by its form is only the handle of a task.
	isFinal := byForm == call.Committed || byForm == call.Failed || byForm == call.Unknown && reply.Error != nil
	if effect, found := ConfiguredEffect(tool, reply); found && isFinal {
		return effect
	}
	if !worthGuessing(tool, len(reply.Result)+len(reply.Error), byForm) {
		return byForm
	}
	text, data := reply.content()
	effect := byForm
	if effect == call.Committed {
		effect = reportedEffect(tool, arguments, text, data)
	}
	if effect == call.Failed && LeavesOutcomeOpen(withoutEcho(text, arguments)) {
		return call.Unknown
	}
	return effect
}

// ConfiguredEffect returns the effect that the tool's rules give a reply, if they pick it.
func ConfiguredEffect(tool call.Tool, reply Reply) (_ call.Effect, found bool) {
	rules := rulesOf(tool)
	if !hasReplyPatterns(rules) {
		return "", false
	}
	switch text, data := reply.content(); {
	case matchesAny(rules.TimeoutWhen, text, data):
		return call.Unknown, true
	case matchesAny(rules.ErrorWhen, text, data):
		return call.Failed, true
	case matchesAny(rules.SuccessWhen, text, data):
		return call.Committed, true
	}
	return "", false
}

func hasReplyPatterns(rules call.Rules) bool {
	return len(rules.TimeoutWhen)+len(rules.ErrorWhen)+len(rules.SuccessWhen) > 0
}

// WorthReading reports whether EffectOf would look into a reply of this size at
// all, so that a relay needn't parse the others again.
func WorthReading(tool call.Tool, size int, byForm call.Effect) bool {
	return hasReplyPatterns(rulesOf(tool)) || worthGuessing(tool, size, byForm)
}

func worthGuessing(tool call.Tool, size int, byForm call.Effect) bool {
	switch {
	case byForm != call.Committed && byForm != call.Failed:
		return false
	case byForm == call.Committed && !tool.Write:
		return size <= maxReadErrorSize
	}
	return size <= maxErrorSize
}

// content returns a reply's text, and its structured content or else that text as JSON.
func (r Reply) content() (text string, data []byte) {
	if r.Error != nil {
		return rawjson.Text(rawjson.Field(r.Error, "message")), r.Error
	}
	var texts []string
	rawjson.Members(rawjson.Field(r.Result, "content"), func(_ string, block []byte) { texts = append(texts, rawjson.Text(rawjson.Field(block, "text"))) })
	text = strings.TrimSpace(strings.Join(texts, "\n"))
	if data = rawjson.Field(r.Result, "structuredContent"); data == nil {
		return text, []byte(text)
	}
	if text == "" {
		text = string(data)
	}
	return text, data
}

func reportedEffect(tool call.Tool, arguments []byte, text string, data []byte) call.Effect {
	// Python's servers often return str(a_dict), or wrap what a function returned in "result".
	if strings.HasPrefix(text, "{'") {
		text = pythonToJSON(text)
	}
	if inner := onlyResult(data); inner != nil && tool.Write {
		if inner[0] == '"' {
			inner = []byte(rawjson.Text(inner))
		}
		if effect := reportedEffect(tool, arguments, string(inner), nil); effect != call.Committed {
			return effect
		}
	}
	for _, object := range [][]byte{data, []byte(text)} {
		if len(object) > 0 && object[0] == '{' && rawjson.Valid(object) {
			effect := reportedInJSON(tool, arguments, object)
			if effect == call.Unknown && isOneCommand(tool, arguments) && hasExitCode(object) {
				return call.Failed
			} else if effect != call.Committed {
				return effect
			}
		}
	}
	// What a read returns is data, even if it is a log that begins with an error.
	if !tool.Write {
		return call.Committed
	}
	own := withoutEcho(text, arguments)
	if strings.Contains(own, "ailed") && nothingSucceeded().MatchString(own) {
		return call.Failed
	}
	in, isGeneral := lookInside(tool.Name, arguments)
	isShell := isGeneral && names.Among(names.Fold(in.argument), shellArguments)
	if isShell && badExit().MatchString(own) {
		if isOneCommand(tool, arguments) {
			return call.Failed
		}
		return call.Unknown
	}
	// A long report may have its successes further down.
	const longestPlainError = 1000
	switch {
	case !StartsWithError(own):
		return call.Committed
	case isShell, len(text) > longestPlainError, writesByName(tool.Name, Yes) != Yes && !isGeneral:
		return call.Unknown
	}
	return call.Failed
}

// isOneCommand reports whether a call runs a single program. A script goes on after an error.
func isOneCommand(tool call.Tool, arguments []byte) bool {
	in, isGeneral := lookInside(tool.Name, arguments)
	command := rawjson.Text(rawjson.Field(arguments, in.argument))
	return isGeneral && names.Among(names.Fold(in.argument), shellArguments) && command != "" && !strings.ContainsAny(command, ";&|>\n") && in.writes == Yes
}

func hasExitCode(object []byte) (found bool) {
	rawjson.Members(object, func(name string, _ []byte) { found = found || names.Among(names.Fold(name), exitCodeNames) })
	return found
}

const exitCodeNames = "exitcode returncode exitstatus"

var (
	badExit = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^\W*(?:(?:command |process )?(?:exited|failed) with )?(?:exit|return)?[ _]?(?:code|status)[:= ]+[1-9]\d{0,2}\W*$`)
	})
	// nothingSucceeded finds the tally of a batch in which every item failed.
	nothingSucceeded = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:succe\w+: 0|\b0 succe\w+)\W+(?:failed: [1-9]|[1-9]\d* failed)`)
	})
)

var pythonLiteral = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|True|False|None`)
})

// pythonToJSON rewrites a dict as Python prints it. Escapes in its strings stay as they were typed.
func pythonToJSON(text string) string {
	return pythonLiteral().ReplaceAllStringFunc(text, func(literal string) string {
		switch literal {
		case "None":
			return "null"
		case "True", "False":
			return strings.ToLower(literal)
		}
		return string(rawjson.Quote(literal[1 : len(literal)-1]))
	})
}

// onlyResult returns the value of "result" if an object has no other member.
func onlyResult(object []byte) []byte {
	if !rawjson.Valid(object) {
		return nil
	}
	members := 0
	rawjson.Members(object, func(string, []byte) { members++ })
	if members != 1 {
		return nil
	}
	return rawjson.Field(object, "result")
}

// withoutEcho removes the call's own longer texts from a reply, so that a ticket
// titled "Error: timed out" isn't read as the server's word.
func withoutEcho(text string, arguments []byte) string {
	const shortest, mostValues = 8, 100
	var c Change
	if rawjson.Valid(arguments) {
		c.addJSON("", arguments, nil)
	}
	for _, f := range c.Fields[:min(len(c.Fields), mostValues)] {
		if len(f.Text) >= shortest {
			text = strings.ReplaceAll(text, f.Text, "…")
		}
	}
	return text
}

var errorOpening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[^\pL\pN…{]{0,8}(?:` + strings.Join([]string{
		`(?:[\w.]+ ){0,3}[\w.]*(?:error|exception|failed|failure|fatal)(?: \(?\w*\d+\)?)?(?:\s*[:\]!]|\.?$|\. | -)`,
		`error (?:\w+ing|while|in|from|occurred)\b|\w+ (?:error|err!) code\b`,
		`(?:an? (?:\w+ )?error occurred|failed to|could not|couldn't|unable to|cannot|can't|traceback \(|invalid |unauthorized|forbidden|not found)`,
		`(?:\w+ ){0,2}(?:denied|not found|timed out)\b`,
		`(?:http )?[45]\d\d:? (?:bad|unauthorized|forbidden|not found|conflict|too many|internal|service|gateway)`,
		`(?:fehler|erreur|erro|échec|falha|no se pudo|não foi possível|impossible de)\b`,
		`\p{Han}{0,6}(?:错误|失败)|エラー`,
	}, "|") + `)`)
})

// StartsWithError reports whether a text opens as error messages do.
func StartsWithError(text string) bool {
	const opening = 120
	line, _, _ := strings.Cut(text[:min(len(text), opening)], "\n")
	// Most replies are JSON, and a shim that sees no other never compiles the expression.
	if line == "" || line[0] == '{' || !errorOpening().MatchString(line) {
		return false
	}
	// "0 failed" and "Marked as failed" report a success.
	before, _, _ := strings.Cut(strings.ToLower(line), ":")
	return !hasAny(strings.Fields(before), "0 as without successfully logged created recorded saved") && !strings.HasPrefix(before, "no error") ||
		strings.Contains(before, " not ") || strings.HasPrefix(before, "error ")
}

var openOutcome = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join([]string{
		`timed[ -]?out|etimedout|timeout ?(?:error|exception)|deadline[ _]?exceeded|no response|did not respond`,
		`(?:request|read|gateway|operation|socket|upstream|response|connection|query|network|a|to)[ _]?time-?out(?:[^\w"' ]|$| (?:after|while|waiting|occurred|exceeded|reached))`,
		`(?:^|[:"] ?)time-?out(?:"?[.,}]|$| (?:after|while|waiting|occurred|exceeded|reached|expired|of \d|\d))`,
		`connection (?:was )?(?:reset|closed|lost|aborted|terminated)|lost connection|econnreset|econnaborted|socket hang up|broken pipe|server disconnected`,
		`bad gateway|internal server error|(?:http|status|status code)[ :=]*50[024]\b`,
		`超时|タイムアウト|zeitüberschreitung|tiempo de espera|tempo limite|délai d'attente`,
	}, "|"))
})

// LeavesOutcomeOpen reports whether an error says only that the server lost, or
// stopped waiting for, whatever does the work.
func LeavesOutcomeOpen(text string) bool { return openOutcome().MatchString(text) }
