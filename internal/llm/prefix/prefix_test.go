package prefix

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const live = "(live)"

func requestWith(text string) []byte {
	return fmt.Appendf(nil, `{"model":"m-1","input":%s}`, rawjson.Quote(text))
}

func modelThatGives(body []byte, header http.Header) call.Stage {
	return call.StageFunc(func(context.Context, *call.Call) call.Reply {
		return call.Reply{Body: body, Header: header, Status: http.StatusOK, Effect: call.Committed}
	})
}

func never() bool { return false }

func ask(p *Player, model call.Stage, request []byte) call.Reply {
	return p.Stage(model).RoundTrip(context.Background(), &call.Call{Body: request})
}

func recordingOf(model call.Stage, requests ...[]byte) Recording {
	p := NewPlayer(Recording{}, never)
	for _, request := range requests {
		ask(p, model, request)
	}
	return p.Recording()
}

func TestWhatIsReplayed(t *testing.T) {
	const oldID, newID = "3f2b8c1e-9a4d-4e6f-b123-0c5d7e8f9a0b", "aa17c9d2-55e0-4b1a-9c3d-6e2f80b4d7c1"
	for _, c := range []struct{ name, was, is, said, want string }{
		{"the same", "Book it.", "Book it.", "Done", "Done"},
		{"a time", "Now: 2026-03-01T10:15:03.120Z", "Now: 2026-03-01T10:15:09Z", "At 2026-03-01T10:15:03.120Z.", "At 2026-03-01T10:15:09Z."},
		{"the output of date", "Sun Mar 1 10:15:03 UTC", "Sun Mar 1 10:17:41 UTC", "Done", "Done"},
		{"the next minute", "It is 12:59 PM", "It is 1:00 PM", "Done", "Done"},
		{"Unix time", "at 1772360103.25", "at 1772360109.5", "1772360103.25", "1772360109.5"},
		{"a duration", `{"elapsed_ms":12}`, `{"elapsed_ms":9}`, "Done", "Done"},
		{"a UUID", "Session " + oldID + ".", "Session " + newID + ".", "Use " + oldID + ", " + oldID, "Use " + newID + ", " + newID},
		{"an id within a key", oldID, newID, "pay-" + oldID + "-1", "pay-" + newID + "-1"},
		{"an id after an escape", `{"t":"a\nbk_81f3"}`, `{"t":"a\nbk_c0de77"}`, "bk_81f3", "bk_c0de77"},
		{"ids that swap", "PO-48213 PO-48214", "PO-48214 PO-48215", "PO-48213 PO-48214", "PO-48214 PO-48215"},
		{"a random id with no digit", "run a81f3c0d", "run abefcdfa", "a81f3c0d", "abefcdfa"},
		{"a trial's folder", "/t/000.1-trip-baseline-1/a", "/t/007-trip-book-1-hang-1/a", "/t/000.1-trip-baseline-1/b", "/t/007-trip-book-1-hang-1/b"},
		{"a small id", `{"order_id":7}`, `{"order_id":12}`, "order_id: 7", "order_id: 12"},

		{"other words", "Book it.", "Cancel it.", "Done", live},
		{"more words", "Book it", "Book it now", "Done", live},
		{"a price", `{"price":3450}`, `{"price":3990}`, "Done", live},
		{"a weight", "10kg", "25kg", "Done", live},
		{"a date", "on 2026-03-03", "on 2026-03-04", "Done", live},
		{"a flight's time", "leaves 09:00", "leaves 17:30", "Done", live},
		{"a state", "approved-1", "rejected-1", "Done", live},
		{"a small id that may be a quantity", `{"id":1}`, `{"id":2}`, "quantity: 1", live},
		{"a shortened id", oldID, newID, "Session 3F2B8C1E", live},
		{"the number of an id", "PO-48213", "PO-48214", "number 48213", live},
		{"a part of a time", "2026-03-01T10:15:03Z", "2026-03-01T10:16:09Z", "at 10:15", live},
		{"one id that became two", "PO-48213 PO-48213", "PO-48214 PO-48213", "Done", live},
		{"a time that became two", "10:15:03 10:15:03", "10:15:07 10:15:08", "at 10:15:03", live},
	} {
		for _, route := range api.Routes() {
			for _, stream := range []bool{false, true} {
				// A stream's pieces have eight bytes, so they split the ids.
				arguments := func(text string) string { return fmt.Sprintf(`{"note":%q}`, text) }
				for _, draft := range []api.Draft{{Text: c.said}, {Call: &api.ToolCall{Name: "note", Arguments: arguments(c.said)}}} {
					model := modelThatGives(api.API(route).Compose(api.Request{Stream: stream}, draft))
					reply := ask(NewPlayer(recordingOf(model, requestWith(c.was)), never), model, requestWith(c.is))
					said, want := api.ReadReply(reply.Body), c.want
					if stream {
						said = api.ReadStream(reply.Body)
					}
					got := said.Text
					if draft.Call != nil && want != live {
						got, want = said.ToolCalls[0].Arguments, arguments(want)
					}
					if reply.Source != call.Replayed {
						got = live
					}
					if got != want || !said.Complete || got != live && strings.Contains(string(reply.Body), oldID) {
						t.Errorf("%s, at %s, stream %t: got %q, want %q\n%s", c.name, route, stream, got, want, reply.Body)
					}
				}
			}
		}
	}
}

func TestWhenThePlayerGoesLive(t *testing.T) {
	model := modelThatGives(api.Responses.Compose(api.Request{}, api.Draft{Text: "Done"}))
	a, b, other := requestWith("a"), requestWith("b"), requestWith("other")
	chained := []byte(`{"previous_response_id":"resp_1","input":"b"}`)
	hosted := []byte(`{"input":"a","tools":[{"type":"mcp"}]}`)
	for _, c := range []struct {
		name            string
		recorded, asked [][]byte
		faultAfter      int
		want            string
	}{
		{"in any order, once each", [][]byte{a, b}, [][]byte{b, a, a}, 9, "replayed,replayed,"},
		{"after a fault", [][]byte{a, b}, [][]byte{a, b}, 1, "replayed,"},
		{"for good after a departure", [][]byte{a, b}, [][]byte{other, b}, 9, ","},
		{"another model", [][]byte{[]byte(`{"model":"gpt-4o"}`)}, [][]byte{[]byte(`{"model":"gpt-5o"}`)}, 9, ""},
		{"tools that the provider calls", [][]byte{hosted}, [][]byte{hosted}, 9, ""},
		{"a time that the provider holds", [][]byte{requestWith("10:15:03"), chained}, [][]byte{requestWith("10:15:09"), chained}, 9, "replayed,replayed"},
		{"an id that the provider holds", [][]byte{requestWith("bk_81f3"), chained}, [][]byte{requestWith("bk_77aa"), chained}, 9, ","},
	} {
		var sources []string
		p := NewPlayer(recordingOf(model, c.recorded...), func() bool { return len(sources) >= c.faultAfter })
		for _, request := range c.asked {
			sources = append(sources, string(ask(p, model, request).Source))
		}
		if got := strings.Join(sources, ","); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if got, want := p.Recording().Len(), min(len(c.asked), c.faultAfter); got != want {
			t.Errorf("%s: it recorded %d calls, want %d", c.name, got, want)
		}
	}
}

func TestSignedThinkingIsNeverChanged(t *testing.T) {
	found, _ := match("bk_81f3", "bk_77aa", time.Second)
	if body, ok := rewrite([]byte(`{"content":[{"type":"thinking","thinking":"It is bk_81f3","signature":"x"}]}`), false, found); ok {
		t.Errorf("got %s", body)
	}
}

func TestInterleavedCallsInAStreamAreKeptApart(t *testing.T) {
	stream := func(pieces ...string) (out string) {
		for i, piece := range pieces {
			out += fmt.Sprintf(`data: {"choices":[{"index":0,"delta":{"tool_calls":[{"index":%d,"function":{"arguments":%q}}]}}]}`+"\r\n\r\n", i%2, piece)
		}
		return out
	}
	found, _ := match("bk_81f3", "bk_77aa", time.Second)
	body, _ := rewrite([]byte(stream(`["bk_`, `["bk`, `81f3"]`, `_81f3"]`)), true, found)
	if want := stream(`["bk_77aa`, `["bk_77aa`, `"]`, `"]`); string(body) != want {
		t.Errorf("got %s", body)
	}
}

func FuzzRewrite(f *testing.F) {
	f.Add(`"id: 7 bk_81f3 \u00e9"`, `"id: 12 bk_77aa \u00e9"`, `{"text":"x-bk_81f3 id 7","input":{"id":7}}`)
	f.Add("1:00:00 a-1234567", "2:00:00 a-7654321", "data: {\"delta\":\"a-123\"}\n\ndata: {\"delta\":\"4567\"}\n\ndata: [DONE]")
	f.Fuzz(func(t *testing.T, was, is, reply string) {
		if found, same := match(was, is, time.Second); same {
			body, ok := rewrite([]byte(reply), strings.HasPrefix(reply, "data:"), found)
			if ok && rawjson.Valid([]byte(reply)) && !rawjson.Valid(body) {
				t.Errorf("%s became %s", reply, body)
			}
		}
	})
}
