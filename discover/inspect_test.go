package discover_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const (
	oddTool = `{"name":"odd", "inputSchema":true,"annotations":"<none>","x-limit":9007199254740993,"x-step":1.0}`
	legacy  = `{"protocolVersion":"2024-11-05","capabilities":{"tools":{},"resources":{}},"serverInfo":{"name":"old","x":1}}`
	modern  = `{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"new"}}}`

	ignore, exit, fail, refuse = "ignore", "exit", "fail", ""
)

// A script maps a method, followed by any cursor, to a result or a behaviour.
type script struct {
	answers map[string]string
	startUp time.Duration
	// endless answers each tools/list with a new cursor.
	endless     bool
	dials, open int
}

type scriptedConn struct {
	*script
	ready  time.Time
	exited atomic.Bool
}

func (c *scriptedConn) Close() error { c.open--; return nil }

func (c *scriptedConn) RoundTrip(ctx context.Context, sent *call.Call) call.Reply {
	m := wire.Parse(sent.Body)
	answer := c.answers[m.Method+rawjson.Text(rawjson.Field(m.Params, "cursor"))]
	if answer == exit {
		c.exited.Store(true)
	}
	ready := time.After(time.Until(c.ready))
	if answer == ignore {
		ready = nil
	}
	select {
	case <-ready:
	case <-ctx.Done():
		return call.Reply{Err: ctx.Err()}
	}
	switch {
	case c.exited.Load():
		return call.Reply{Err: errors.New("the server exited")}
	case !m.HasID():
		return call.Reply{}
	case c.endless && m.Method == "tools/list":
		answer = fmt.Sprintf(`{"tools":[],"nextCursor":"%s"}`, m.ID)
	case answer == fail:
		return call.Reply{Body: wire.ErrorMessage(m.ID, wire.InternalError, "database is down", nil)}
	case answer == refuse:
		return call.Reply{Body: wire.ErrorMessage(m.ID, wire.MethodNotFound, "Method not found", nil)}
	}
	return call.Reply{Body: wire.ResultMessage(m.ID, []byte(answer))}
}

func (s *script) inspect(t *testing.T) (offer *discover.Offer, took time.Duration, err error) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, errors.New("out of time"))
		defer cancel()
		start := time.Now()
		offer, err = discover.Inspect(ctx, func(context.Context) (discover.Conn, error) {
			if s.open != 0 {
				t.Error("dialled with a connection still open")
			}
			s.dials++
			s.open++
			return &scriptedConn{script: s, ready: time.Now().Add(s.startUp)}, nil
		})
		took = time.Since(start)
	})
	if s.open != 0 {
		t.Error("a connection was left open")
	}
	return offer, took, err
}

func TestEras(t *testing.T) {
	const slow = 20 * time.Second
	for name, c := range map[string]struct {
		discover, initialize string
		startUp, within      time.Duration
		revision             string
		dials                int
	}{
		"modern":            {modern, refuse, 0, 0, "2026-07-28", 1},
		"refuses":           {refuse, legacy, 0, 0, "2024-11-05", 1},
		"answers anything":  {`{}`, legacy, 0, 0, "2024-11-05", 1},
		"ignores":           {ignore, legacy, 0, 2 * time.Second, "2024-11-05", 1},
		"exits":             {exit, legacy, 0, 0, "2024-11-05", 2},
		"lists only legacy": {`{"supportedVersions":["2024-11-05"]}`, legacy, 0, 0, "2024-11-05", 2},
		"slow modern":       {modern, refuse, slow, 2 * slow, "2026-07-28", 2},
		"slow, both eras":   {modern, legacy, slow, 2 * slow, "2026-07-28", 2},
		"slow, refuses":     {refuse, legacy, slow, slow, "2024-11-05", 1},
		"slow, ignores":     {ignore, legacy, slow, slow + time.Second, "2024-11-05", 1},
		"slow, exits":       {exit, legacy, slow, 2 * slow, "2024-11-05", 2},
	} {
		t.Run(name, func(t *testing.T) {
			s := &script{startUp: c.startUp, answers: map[string]string{
				"server/discover": c.discover, "initialize": c.initialize,
				"tools/list": `{"tools":[` + oddTool + `]}`, "resources/list": `{"resources":[]}`, "prompts/list": fail,
			}}
			offer, took, err := s.inspect(t)
			if err != nil {
				t.Fatal(err)
			}
			if offer.ProtocolVersion != c.revision || s.dials != c.dials || took > c.within {
				t.Errorf("got %s after %d dials and %v", offer.ProtocolVersion, s.dials, took)
			}
			if len(offer.Tools) != 1 || string(offer.Tools[0]) != oddTool || offer.ServerInfo == nil || offer.Prompts == nil || offer.Warnings != nil {
				t.Errorf("offer = %s", *offer)
			}
		})
	}
}

func TestWalks(t *testing.T) {
	const first = `{"tools":[{"name":"a"}],"nextCursor":"2"}`
	for name, c := range map[string]struct {
		first, second    string
		endless          bool
		tools            int
		warning, failure string
	}{
		"two pages":      {first: first, second: `{"tools":[{"name":"b"}],"nextCursor":null}`, tools: 2},
		"cursor repeats": {first: first, second: first, tools: 1, warning: "repeated the cursor"},
		"numeric cursor": {first: `{"tools":[{"name":"a"}],"nextCursor":2}`, tools: 1, warning: "not a string"},
		"never ends":     {endless: true, warning: "after 1000 pages"},
		"not offered":    {first: refuse, warning: "unknown to the server"},
		"null":           {first: `{"tools":null}`},
		"fails":          {first: fail, failure: "database is down"},
		"page 2 refused": {first: first, second: refuse, failure: "tools/list failed: page 2"},
		"no array":       {first: `{"tools":{}}`, failure: `no "tools" array`},
		"not JSON":       {first: `{"tools":[}`, failure: "not an MCP result"},
		"dies":           {first: exit, failure: "tools/list failed: the server exited"},
		"hangs":          {first: ignore, failure: "out of time"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &script{endless: c.endless, answers: map[string]string{
				"initialize": legacy, "tools/list": c.first, "tools/list2": c.second, "resources/list": `{"resources":[]}`,
			}}
			offer, _, err := s.inspect(t)
			if err != nil || c.failure != "" {
				if c.failure == "" || !strings.Contains(fmt.Sprint(err), c.failure) {
					t.Fatalf("error = %v, want %q", err, c.failure)
				}
				return
			}
			warnings := strings.Join(offer.Warnings, "\n")
			if len(offer.Tools) != c.tools || !strings.Contains(warnings, c.warning) || (warnings == "") != (c.warning == "") {
				t.Errorf("got %d tools and warnings %q", len(offer.Tools), warnings)
			}
		})
	}
}

func TestHandshakeFailures(t *testing.T) {
	for want, answers := range map[string]map[string]string{
		"the server exited": {"server/discover": exit, "initialize": exit},
		"out of time":       {"server/discover": ignore, "initialize": ignore},
		"2099-01-01":        {"server/discover": `{"supportedVersions":["2099-01-01"]}`},
	} {
		if _, _, err := (&script{answers: answers}).inspect(t); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}
