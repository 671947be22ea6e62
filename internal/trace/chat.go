package trace

import (
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/score/answer"
)

func isChat(value gjson.Result) bool {
	return slices.ContainsFunc(bodiesOf(value), func(body gjson.Result) bool {
		_, ok := answer.ReadTranscript([]string{body.Raw})
		return ok
	})
}

// bodiesOf takes the request and the response out of a line of a proxy's log, or of a batch's files.
func bodiesOf(value gjson.Result) (bodies []gjson.Result) {
	if historyIn(value) == nil {
		if request := firstOf(value, "request.body", "request", "body"); historyIn(request) != nil {
			value, bodies = firstOf(value, "response.body", "response"), []gjson.Result{request}
		}
		return append(bodies, value)
	}
	return []gjson.Result{value, value.Get("response")}
}

// historyIn returns the messages of a request, or of a bare list.
func historyIn(value gjson.Result) []gjson.Result {
	if !value.IsArray() {
		value = firstOf(value, "messages", "input")
	}
	if !value.IsArray() || !value.Get("0.role").Exists() && !value.Get("0.type").Exists() {
		return nil
	}
	return value.Array()
}

// readChats reads messages, or requests and responses. Each request repeats the conversation so far,
// so it replaces what came before. One that neither does so nor refers to it begins another conversation.
func readChats(values []gjson.Result) (parts []part) {
	var current, before []gjson.Result
	finish := func() {
		parts = append(parts, partOf(strconv.Itoa(len(parts)+1), transcriptOf(current)))
	}
	for _, value := range values {
		for _, body := range bodiesOf(value) {
			history := historyIn(body)
			if history != nil && !firstOf(body, "previous_response_id", "conversation").Exists() {
				if current != nil && !extends(history, before) {
					finish()
				}
				current, before = nil, history
			}
			current = append(current, body)
		}
	}
	finish()
	return parts
}

// extends compares words and calls, since clients move their cache marks from one request to the next.
func extends(history, before []gjson.Result) bool {
	if before == nil || len(history) < len(before) {
		return false
	}
	was, is := transcriptOf(before), transcriptOf(history[:len(before)])
	return was.Prompt == is.Prompt && was.Text == is.Text &&
		slices.EqualFunc(was.Uses, is.Uses, func(a, b answer.ToolUse) bool { return a.ID == b.ID && a.Name == b.Name })
}
