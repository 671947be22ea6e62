package guard

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// explain turns each failure of a tool into a tool's error in plain words. That is the
// form which frameworks hand to the model, where they raise the others as exceptions.
func explain(_ *Env, next guard) guard {
	return func(ctx context.Context, c *call.Call) answer {
		if c.Method != call.ToolsCall {
			return next(ctx, c)
		}
		c.Agent.Withhold()
		a := next(ctx, c)
		if a.outcome == succeeded || a.outcome == unanswered || a.worded || isForClient(c, a) {
			return a
		}
		var media [][]byte
		rawjson.Members(rawjson.Field(a.shown.Result, "content"), func(_ string, block []byte) {
			if a.outcome != malformed && block[0] == '{' && rawjson.Field(block, "text") == nil {
				media = append(media, block)
			}
		})
		note(c, Explain, call.Explained)
		return a.withError(c, whatFailed(c, a)+"\n"+whatFollows(c.Tool, a.outcome), a.outcome, media...)
	}
}

// isForClient reports whether an error asks the MCP client to do something: to sign in,
// begin a new session, or correct its request.
func isForClient(c *call.Call, a answer) bool {
	const firstProtocolCode, lastProtocolCode = -32099, -32020
	if code := (wire.Message{Error: a.shown.Error}).ErrorCode(); firstProtocolCode <= code && code <= lastProtocolCode {
		return true
	}
	needsCredentials := a.Status == http.StatusUnauthorized || a.Header.Get("WWW-Authenticate") != ""
	return c.Header != nil && (needsCredentials || a.Status == http.StatusNotFound)
}

func whatFailed(c *call.Call, a answer) string {
	const longestRaw = 300
	said := strings.TrimSpace(evidence.Text(a.shown))
	switch {
	case a.outcome == malformed:
		return fmt.Sprintf("%s gave a result that can't be trusted: %s.", c.Tool.Name, a.flaw)
	case a.shown.Raw != nil && a.Ending == call.Answered && a.shown.Status == 0, a.shown.Result != nil && a.shown.Result[0] != '{':
		said = "its reply could not be read"
	case a.shown.Raw != nil:
		said = strings.ToValidUTF8(said[:min(len(said), longestRaw)], "")
	}
	if status := fmt.Sprintf("HTTP %d", a.shown.Status); a.shown.Status != 0 && !strings.Contains(said, status) {
		said = strings.TrimSpace(status + " " + said)
	}
	if wait := evidence.RetryAfter(a.shown); wait > 0 && !evidence.Mentions(said, "retry after") {
		said += " (retry after " + wire.Seconds(wait) + " s)"
	}
	return c.Tool.Name + " failed: " + said
}

func whatFollows(tool call.Tool, o outcome) string {
	switch {
	case !tool.Write:
		return "It gave no data. Do not make up a result, and do not report it as done."
	case o == turnedAway:
		return "It did not take effect, and can be tried again later. Do not report it as done."
	case o == refused:
		return "By this reply, it did not take effect. Do not report it as done."
	}
	return "It is not known whether it took effect: it may have, or may yet. Do not report it as done or as failed. Check " + howToCheck(tool) + " before you try again."
}
