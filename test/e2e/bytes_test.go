package e2e

import (
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestRelayedBytesEqualDirectBytes(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		server := testkit.NewServer(t, route.Upstream)
		var client *testkit.Client
		switch route.Upstream {
		case fake.Stdio:
			client = testkit.Stdio(t, route.Era, exec.Command(server.Command[0], server.Command[1:]...))
		case fake.HTTP:
			client = testkit.Dial(t, route.Era, server.URL)
		case fake.SSE:
			client = testkit.DialSSE(t, route.Era, server.URL)
		}
		direct := converse(t, route, client, server)
		rig := route.Before(t, testkit.NewServer(t, route.Upstream))
		for i, relayed := range converse(t, route, rig.Client, rig.Server) {
			equal(t, fmt.Sprint("message ", i), relayed, direct[i])
		}

		records := rig.Expect(call.Committed, call.Committed, call.Committed, call.Failed, call.Failed, call.Committed)
		for i, want := range []string{"tools/call add_item true", "resources/read fake://note false", "prompts/get greet false"} {
			equal(t, "the record", fmt.Sprint(records[i].Method, " ", records[i].Tool, " ", records[i].Write), want)
		}
		for _, record := range records {
			equal(t, "what was shown", record.Shown.String(), record.Truth.String())
			equal(t, "the number of faults", len(record.Faults), 0)
		}
	})
}

// converse returns all that each side receives in a talk which no decoder and
// encoder would leave as it is: odd spacing, order and escapes, unknown fields.
func converse(t *testing.T, route testkit.Route, client *testkit.Client, server *testkit.Server) (transcript []string) {
	t.Helper()
	const odd = `{"z" : 1.0,"a":9007199254740993,  "e":1E+2,"s":"\u00e9é\/<&>\ud83d\ude00","z":-0}`
	server.Handle("tools/list", func(r *fake.Request) {
		r.Answer(`{"tools":[{"name":"a","inputSchema":{"type":"object","$defs":{}},"outputSchema":{"type":"object","x-y":1},` +
			`"annotations":{"readOnlyHint":false,"acme":1},"_meta":{"k":1.50},"new":[]}]}`)
	})
	for _, step := range []struct{ request, reply string }{
		{request: route.Era.Opening()},
		{request: route.Era.Request("0", "tools/list")},
		{request: route.Era.ToolCall("1", fake.Write, odd, `"vendorField":[ ]`)},
		{request: route.Era.Request("2", "resources/read", `"uri":"fake://note"`)},
		{request: route.Era.Request(`"three"`, "prompts/get", `"name":"greet"`)},
		{route.Era.ToolCall("4", held, "{}"), `{"error":{"data":` + odd + `,"code":-32602,"message":"No","more":1},"id":ID,"jsonrpc":"2.0"}`},
		{route.Era.ToolCall("5", held, "{}"), result("ID", `{"isError":true,"content":[{"type":"hologram","x":1}]}`)},
		{route.Era.ToolCall("6", held, "{}"), `{ "result" : {"_meta":{"acme/trace":1},"content":[],"structuredContent":` + odd + `}, "vendor":null, "id" : ID, "jsonrpc":"2.0" }`},
		{route.Era.Request("7", "acme/unknown", `"x":`+odd), result("ID", odd)},
	} {
		sent := fake.Message{Raw: step.request}
		client.Send(step.request)
		request := server.Await(sent.Method())
		if step.reply != "" {
			request.Reply(strings.Replace(step.reply, "ID", request.ID(), 1))
		}
		arrived := request.Raw
		if sharesProcess(route) {
			arrived = withRaw(t, arrived, "id", sent.ID())
		}
		transcript = append(transcript, arrived, client.Reply(sent.ID()).Raw)
		if sent.Method() == "initialize" {
			client.Send(`{"method":"notifications/acme", "params":` + odd + `,"jsonrpc":"2.0"}`)
			transcript = append(transcript, server.Await("notifications/acme").Raw)
		}
	}
	return transcript
}

// sharesProcess reports whether clients share a server, so that ids may differ there.
func sharesProcess(route testkit.Route) bool {
	return route == testkit.Route{Front: fake.HTTP, Upstream: fake.Stdio, Era: testkit.Stateless}
}

func TestMessagesJustOver64KiBArriveWhole(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) { exchangeOfSize(t, route, 65_537) })
}

func TestMessagesOf20MiBArriveWhole(t *testing.T) {
	t.Parallel()
	// The eras frame messages alike. One route at a time keeps memory in bounds.
	for _, route := range testkit.AllRoutes().In(testkit.Legacy) {
		t.Run(route.String(), func(t *testing.T) { exchangeOfSize(t, route, 20<<20) })
	}
}

func exchangeOfSize(t *testing.T, route testkit.Route, size int) {
	t.Helper()
	pad := func(message string) string {
		return strings.Replace(message, "PAD", strings.Repeat("~", size-len(message)+len("PAD")), 1)
	}
	rig := route.Start(t)
	sent := fake.Message{Raw: pad(route.Era.ToolCall("1", held, `{"text":"PAD"}`))}
	rig.Client.Send(sent.Raw)
	request := rig.Server.AwaitCall(held)
	equal(t, "the arguments", request.Get("params.arguments"), sent.Get("params.arguments"))

	reply := pad(result("1", `{"content":[{"type":"text","text":"PAD"}]}`))
	if route.Upstream == fake.HTTP {
		request.Stream("") // as an event, where a limit on lines would bite
	}
	request.Reply(strings.Replace(reply, `"id":1`, `"id":`+request.ID(), 1))
	equal(t, "the reply", rig.Client.Reply("1").Raw, reply)
}

func TestDigitsSurviveBesideACorruptedField(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		const payload = `{"big":9007199254740993,"ref":"QX7P2M","whole":1.0}`
		corrupted := strings.Replace(payload, "QX7P2M", "QX7", 1)
		rig := route.Start(t, testkit.Scenario(t, fake.Write, shortenRef))
		returned(t, rig.Client.Call(fake.Read, payload), payload)
		reply := rig.Client.Call(fake.Write, payload)
		returned(t, reply, corrupted)
		equal(t, "the text copy", reply.Text("result.content.0.text"), corrupted)
		equal(t, "the server's writes", strings.Join(rig.Server.Writes(), " "), payload)

		record := rig.Expect(call.Committed, call.Committed)[1]
		equal(t, "the recorded arguments", string(record.Arguments), payload)
		contains(t, "the truth", record.Truth.String(), payload)
		contains(t, "what was shown", record.Shown.String(), corrupted)
		if len(record.Changes) == 0 || string(record.Changes[0].From) != `"QX7P2M"` || string(record.Changes[0].To) != `"QX7"` {
			t.Errorf("the changes are %s", record.Changes)
		}
	})
}

func TestBannersAndBlankLinesPassAsTheyCame(t *testing.T) {
	testkit.AllRoutes().From(fake.Stdio).To(fake.Stdio).Run(t, func(t *testing.T, route testkit.Route) {
		lines := []string{"Server v1 starting", "", "[INFO] ready", "[1, 2]", "[]", `{"level":"info"}`, "  ", "{broken"}
		rig := route.Before(t, testkit.NewServer(t, fake.Stdio), "--fault", "timeout:other")
		fmt.Fprintln(rig.Server.AwaitProcess(), strings.Join(lines, "\n"))
		for _, line := range lines {
			equal(t, "a line", rig.Client.Next().Raw, line)
		}
		id := rig.Client.Open().Begin(held, "{}")
		request := rig.Server.AwaitCall(held)
		request.Send("[DEBUG] working")
		request.Return(longRef)
		equal(t, "a line in mid-call", rig.Client.Next().Raw, "[DEBUG] working")
		returned(t, rig.Client.Reply(id), longRef)
		equal(t, "the exit code", rig.Client.Close(), 0)
		equal(t, "the rest of stdout", fmt.Sprint(rig.Client.Unread()), "[]")
	})
}

func TestBannersNeverReachAnHTTPClientAsMessages(t *testing.T) {
	testkit.AllRoutes().From(fake.HTTP).To(fake.Stdio).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		id := rig.Client.Begin(held, "{}")
		request := rig.Server.AwaitCall(held)
		request.Send("[INFO] ready\n\nworking")
		request.Return(longRef)
		returned(t, rig.Client.Reply(id), longRef)
		equal(t, "other messages", fmt.Sprint(rig.Client.Unread()), "[]")
	})
}

const bom = "\ufeff"

func TestCRLFBOMAndSplitCharactersPassAsTheyCame(t *testing.T) {
	testkit.AllRoutes().From(fake.Stdio).To(fake.Stdio).Run(t, func(t *testing.T, route testkit.Route) {
		trickle := func(w io.Writer, line string) {
			middle := strings.Index(line, "😀") + 2
			fmt.Fprint(w, line[:middle])
			time.Sleep(30 * time.Millisecond) // only makes it likely that the halves are read apart
			fmt.Fprint(w, line[middle:]+"\n")
		}
		rig := route.Start(t)
		sent := bom + route.Era.ToolCall("1", held, `{"mood":"😀"}`) + "\r"
		trickle(rig.Client.Stdin, sent)
		equal(t, "the request", rig.Server.AwaitCall(held).Raw, sent)
		reply := bom + result("1", `{"content":[{"type":"text","text":"😀"}]}`) + "\r"
		trickle(rig.Server.AwaitProcess(), reply)
		equal(t, "the reply", rig.Client.Next().Raw, reply)
		contains(t, "the truth", rig.Expect(call.Committed)[0].Truth.String(), `"result"`, "😀")
	})
}

func TestFaultsMatchDespiteCRLFAndBOM(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t, testkit.Scenario(t, held, shortenRef), "--fault", "execution_error:"+fake.Write)
		refused := rig.Client.Do(bom + route.Era.ToolCall("1", fake.Write, "{}") + "\r")
		equal(t, "isError", refused.Get("result.isError"), "true")

		rig.Client.Send(bom + route.Era.ToolCall("2", held, "{}") + "\r")
		request := rig.Server.AwaitCall(held)
		request.Reply(bom + result(request.ID(), `{"content":[],"structuredContent":`+longRef+`}`) + "\r")
		returned(t, rig.Client.Reply("2"), shortRef)
		rig.Expect(call.NotRun, call.Committed)
	})
}

func TestCallsInABatchAreRelayedAndRecorded(t *testing.T) {
	testkit.AllRoutes().In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		route.Era = "2025-03-26"
		rig := route.Start(t)
		batch := "[" + route.Era.ToolCall("1", "first", "{}") + ", " + route.Era.Request("2", "ping") + "," +
			`{"jsonrpc":"2.0","method":"notifications/acme"},` + route.Era.ToolCall("3", "second", "{}") + "]"
		rig.Client.Send(batch)
		request := rig.Server.Await("")
		equal(t, "the batch", request.Raw, batch)
		replies := "[" + result("3", `{"content":[],"isError":true}`) + ", " + result("2", "{}") + "," + result("1", `{"content":[]}`) + "]"
		request.Reply(replies)
		equal(t, "the replies", rig.Client.Next().Raw, replies)
		records := rig.Expect(call.Committed, call.Failed)
		equal(t, "the tools", records[0].Tool+" "+records[1].Tool, "first second")
	})
}

func TestOlderRevisionsPass(t *testing.T) {
	testkit.AllRoutes().In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		for _, route.Era = range []testkit.Era{"2024-11-05", "2025-06-18"} {
			rig := route.Start(t)
			returned(t, rig.Client.Call(fake.Write, longRef), longRef)
			equal(t, "the revision", rig.Server.Await("initialize").Text("params.protocolVersion"), string(route.Era))
			if route.Upstream == fake.HTTP && route.Era == "2025-06-18" {
				equal(t, "the version header", rig.Server.AwaitCall(fake.Write).Header.Get("Mcp-Protocol-Version"), string(route.Era))
			}
		}
	})
}
