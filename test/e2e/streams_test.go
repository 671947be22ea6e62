package e2e

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestEveryFormOfEventIsParsed(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP, fake.SSE).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, testkit.Scenario(t, held, shortenRef))
		const payload = `"result":{"content":[],"structuredContent":` + longRef + `}}`
		forms := []string{
			": comment\n\n:\nevent: message\n: another\ndata: HEAD" + payload + "\n\n",
			"event: message\r\ndata: HEAD" + payload + "\r\n\r\n",
			"data:HEAD" + payload + "\n\n",
			"data: HEAD\ndata: " + payload + "\n\n",
			"data:\n\ndata\n\nretry: 10\nunknown: field\n\ndata: HEAD" + payload + "\n\n",
			"data: HEAD" + payload + "\r\r: end\n",
		}
		for _, form := range forms {
			id := rig.Client.Begin(held, "{}")
			request := rig.Server.AwaitCall(held)
			request.Stream(strings.Replace(form, "HEAD", `{"jsonrpc":"2.0","id":`+request.ID()+`,`, 1))
			returned(t, rig.Client.Reply(id), shortRef)
			equal(t, "other messages", fmt.Sprint(rig.Client.Unread()), "[]")
		}
		rig.Expect(slices.Repeat([]call.Effect{call.Committed}, len(forms))...)
	})
}

func TestARewrittenEventKeepsItsID(t *testing.T) {
	testkit.AllRoutes().From(fake.HTTP).To(fake.HTTP).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, testkit.Scenario(t, held, shortenRef))
		response := rig.Client.HTTP.Post(route.Era.ToolCall("1", held, "{}"))
		request := rig.Server.AwaitCall(held)
		request.Stream("id: e1\ndata:\n\nid: e2\ndata: " + result("1", `{"content":[],"structuredContent":`+longRef+`}`) + "\n\n")
		request.End()
		var last testkit.Event
		for last = range testkit.Events(strings.NewReader(response().Text())) {
		}
		equal(t, "the event's id", last.ID, "e2")
		contains(t, "the event's data", last.Data, shortRef)
	})
}

func TestAnUntouchedEventStreamPassesAsItCame(t *testing.T) {
	testkit.AllRoutes().From(fake.HTTP).To(fake.HTTP).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		response := rig.Client.HTTP.Post(route.Era.ToolCall("1", held, "{}"))
		stream := ": hello\r\n\r\nid: e1\nretry: 500\ndata:\n\ndata:" + progress("1") + "\r\n\r\nid: e2\ndata: {\"jsonrpc\":\"2.0\",\ndata: \"id\":1,\"result\":{\"content\":[]}}\n\n"
		request := rig.Server.AwaitCall(held)
		request.Stream(stream)
		request.End()
		equal(t, "the stream", response().Text(), stream)
	})
}

func TestAGzipReplyIsDecodedAndFaultsFire(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, testkit.Scenario(t, held, shortenRef))
		if route.Front == fake.HTTP {
			rig.Client.HTTP.Header.Set("Accept-Encoding", "gzip")
		}
		for tool, want := range map[string]string{held: shortRef, "untouched": longRef} {
			for contentType, frame := range map[string]string{"application/json": "%s", "text/event-stream": "data: %s\n\n"} {
				id := rig.Client.Begin(tool, "{}")
				var body bytes.Buffer
				zip := gzip.NewWriter(&body)
				fmt.Fprintf(zip, frame, result(id, `{"content":[],"structuredContent":`+longRef+`}`))
				_ = zip.Close()
				rig.Server.AwaitCall(tool).Respond(func(w http.ResponseWriter) {
					w.Header().Set("Content-Type", contentType)
					w.Header().Set("Content-Encoding", "gzip")
					w.Header().Set("Content-Length", fmt.Sprint(body.Len()))
					_, _ = body.WriteTo(w)
				})
				reply := rig.Client.Reply(id)
				returned(t, reply, want)
				equal(t, "Content-Encoding", reply.Header.Get("Content-Encoding"), "")
				if length := reply.Header.Get("Content-Length"); length != "" && reply.Header.Get("Content-Type") == "application/json" {
					equal(t, "Content-Length", length, fmt.Sprint(len(reply.Raw)))
				}
			}
		}
	})
}

func TestAQuietStreamsHeadersArriveAtOnce(t *testing.T) {
	testkit.AllRoutes().From(fake.HTTP).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		if route.Upstream == fake.HTTP {
			response := rig.Client.HTTP.Post(route.Era.ToolCall("1", held, "{}"))
			rig.Server.AwaitCall(held).Stream("")
			contains(t, "Content-Type", response().Header.Get("Content-Type"), "text/event-stream")
		}
		if route.Era == testkit.Legacy {
			rig.Client.HTTP.Listen()
			rig.Server.Push(listChanged)
			equal(t, "the notification", rig.Client.Next().Raw, listChanged)
			return
		}
		response := rig.Client.HTTP.Post(route.Era.Request("2", "subscriptions/listen", `"notifications":{"toolsListChanged":true}`))
		request := rig.Server.Await("subscriptions/listen")
		request.Send(subscribed("notifications/subscriptions/acknowledged", request.ID()))
		contains(t, "Content-Type", response().Header.Get("Content-Type"), "text/event-stream")
	})
}

var silence = flag.Duration("silence", 6*time.Second, "how long a slow server says nothing; try minutes")

func TestAReplyArrivesAfterALongSilence(t *testing.T) {
	t.Parallel()
	var finish []func()
	for _, route := range testkit.AllRoutes() { // all at once, to sit through one silence
		rig := route.Start(t)
		for _, streaming := range []bool{false, true} {
			id := rig.Client.Begin(held, "{}")
			request := rig.Server.AwaitCall(held)
			if streaming && route.Upstream != fake.Stdio {
				request.Stream("")
			}
			finish = append(finish, func() {
				request.Return(longRef)
				returned(t, rig.Client.Reply(id), longRef)
			})
		}
	}
	time.Sleep(*silence)
	for _, reply := range finish {
		reply()
	}
}

func TestAStreamThatEndsEarlyIsResumed(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP).In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, testkit.Scenario(t, held, shortenRef))
		rig.Server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method != http.MethodGet || r.Header.Get("Last-Event-ID") != "e1" || r.Header.Get("Mcp-Session-Id") == "" {
				return false
			}
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "id: e2\ndata: "+result("1", `{"content":[],"structuredContent":`+longRef+`}`)+"\n\n")
			return true
		})
		rig.Client.Send(route.Era.ToolCall("1", held, "{}"))
		request := rig.Server.AwaitCall(held)
		request.Stream("id: e1\nretry: 10\ndata:\n\n")
		request.End()
		returned(t, rig.Client.Reply("1"), shortRef)
		rig.Expect(call.Committed)
		equal(t, "the deliveries", len(rig.Server.Received("tools/call")), 1)
	})
}

func TestAStreamThatEndsWithNoReplyGivesAnError(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP, fake.SSE).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		id := rig.Client.Begin(held, "{}")
		rig.Server.AwaitCall(held).End()
		internalError(t, rig.Client.Reply(id))
		rig.Expect(call.Unknown)
		equal(t, "the deliveries", len(rig.Server.Received("tools/call")), 1)
	})
}
