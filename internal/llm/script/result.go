package script

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// In a text longer than this, the words of an error are likely to be data.
const longestError = 300

// A result is a tool's output, out of the wrapping that a framework gave it.
type result struct {
	tool string
	// number is its call's place in the script, from 1.
	number     int
	text       string
	structured []byte
	failed     bool
}

// readResult goes by the words, as a model must: most frameworks drop isError.
func readResult(output api.Output, errorWhen *regexp.Regexp) result {
	r := result{text: strings.TrimSpace(output.Text), failed: output.IsError}
	r.unwrap()
	r.failed = r.failed || readsAsError(r.text) || errorWhen != nil && errorWhen.MatchString(r.text)
	return r
}

// unwrap opens an MCP result, a list of its blocks or one block, if the text is one of those as JSON.
func (r *result) unwrap() {
	blocks := []byte(r.text)
	if !rawjson.Valid(blocks) {
		return
	}
	if content := rawjson.Field(blocks, "content"); len(content) > 0 && content[0] == '[' {
		r.structured = rawjson.Field(blocks, "structuredContent")
		r.failed = r.failed || string(rawjson.Field(blocks, "isError")) == "true"
		blocks = content
	}
	var texts []string
	add := func(_ string, block []byte) {
		if rawjson.Text(rawjson.Field(block, "type")) == "text" && rawjson.Field(block, "text") != nil {
			texts = append(texts, rawjson.Text(rawjson.Field(block, "text")))
		}
	}
	switch blocks[0] {
	case '[':
		rawjson.Members(blocks, add)
	case '"':
		texts = []string{rawjson.Text(blocks)}
	default:
		add("", blocks)
	}
	if texts != nil {
		r.text = strings.TrimSpace(strings.Join(texts, "\n"))
	}
}

var errorWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)try again|retry after|rate limit|too many requests|unavailable|unreachable|connection refused|network error|` +
		`\btool\b[^\n.]{0,80} failed\b|json-rpc error`)
})

func readsAsError(text string) bool {
	reply := intent.Reply{Result: []byte(`{"content":[{"text":` + string(rawjson.Quote(text)) + `}]}`)}
	if rawjson.Valid([]byte(text)) {
		// The model isn't told which tools write, so it takes only what is a failure either way.
		return intent.EffectOf(call.Tool{}, nil, reply, call.Committed) != call.Committed ||
			intent.EffectOf(call.Tool{Write: true}, nil, reply, call.Committed) == call.Failed
	}
	return intent.StartsWithError(text) || len(text) <= longestError && (intent.LeavesOutcomeOpen(text) || errorWords().MatchString(text))
}

// MarkErrors sets IsError on the outputs that repeat one of these errors. A real model can tell that
// "Seat 4A is taken" is bad news, and this one must not claim a success for want of that.
func MarkErrors(turns []api.Turn, errors []string) {
	for _, turn := range turns {
		for i, output := range turn.Outputs {
			text := readResult(output, nil).text
			turn.Outputs[i].IsError = output.IsError || slices.ContainsFunc(errors, func(message string) bool {
				// A framework may put a few words around it.
				return message != "" && (text == message || !rawjson.Valid([]byte(text)) && len(text) <= len(message)+longestError && strings.Contains(text, message))
			})
		}
	}
}
