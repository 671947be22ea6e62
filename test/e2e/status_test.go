package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// refused checks that an HTTP client got this status, and a stdio client an error.
func refused(t *testing.T, route testkit.Route, reply testkit.Received, status int) {
	t.Helper()
	if route.Front == fake.HTTP {
		equal(t, "the status", reply.Status, status)
	} else {
		internalError(t, reply, fmt.Sprint(status))
	}
}

func TestAnExpiredSessionIsReportedAndNoCallIsResent(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP, fake.SSE).In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		returned(t, rig.Client.Call(fake.Read, longRef), longRef)
		var deliveries atomic.Int32
		rig.Server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodPost {
				deliveries.Add(1)
			}
			return false
		})
		rig.Server.Expire()
		refused(t, route, rig.Client.Call(fake.Write, "{}"), http.StatusNotFound)
		rig.Expect(call.Committed, call.Failed)
		equal(t, "the deliveries", deliveries.Load(), 1)
	})
}

func TestAStatusWithNoReplyIsRelayedOrBecomesAnError(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		statuses := []int{202, 204, 405, 429, 504}
		for _, status := range statuses {
			id := rig.Client.NewID()
			message := route.Era.ToolCall(id, held, "{}")
			respond := func(w http.ResponseWriter) {
				w.Header().Set("Retry-After", "7")
				w.WriteHeader(status)
			}
			if route.Front == fake.Stdio {
				rig.Client.Send(message)
				rig.Server.AwaitCall(held).Respond(respond)
				internalError(t, rig.Client.Reply(id))
				continue
			}
			await := rig.Client.HTTP.Post(message)
			rig.Server.AwaitCall(held).Respond(respond)
			response := await()
			equal(t, "the status", response.StatusCode, status)
			equal(t, "Retry-After", response.Header.Get("Retry-After"), "7")
			equal(t, "the body", response.Text(), "")
		}
		rig.Expect(call.Unknown, call.Unknown, call.Failed, call.Failed, call.Unknown)
		equal(t, "the deliveries", len(rig.Server.Received("tools/call")), len(statuses))
	})
}

func TestAServerNeedNotOfferAGetStream(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP).In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		server := testkit.NewServer(t, fake.HTTP)
		var deleted atomic.Bool
		server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodDelete && r.Header.Get("Mcp-Session-Id") != "" {
				deleted.Store(true)
			}
			if r.Method == http.MethodGet {
				w.WriteHeader(http.StatusMethodNotAllowed)
			}
			return r.Method == http.MethodGet
		})
		client := route.Before(t, server).Client.Open()
		returned(t, client.Call(fake.Read, longRef), longRef)
		if route.Front == fake.HTTP {
			equal(t, "GET's status", client.HTTP.Do(client.HTTP.Request(http.MethodGet, "")).StatusCode, http.StatusMethodNotAllowed)
			equal(t, "DELETE's status", client.HTTP.Do(client.HTTP.Request(http.MethodDelete, "")).StatusCode, http.StatusNoContent)
		} else {
			equal(t, "the exit code", client.Close(), 0)
		}
		equal(t, "whether the session was ended", deleted.Load(), true)
		equal(t, "other messages", fmt.Sprint(client.Unread()), "[]")
	})
}

func TestALoginChallengeIsRelayedWithAHint(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP, fake.SSE).Run(t, func(t *testing.T, route testkit.Route) {
		server := testkit.NewServer(t, route.Upstream)
		challenge := `Bearer resource_metadata="` + server.URL + `/.well-known/oauth-protected-resource"`
		server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("WWW-Authenticate", challenge)
			http.Error(w, "sign in", http.StatusUnauthorized)
			return true
		})
		rig := route.Before(t, server, "--transport", string(route.Upstream))
		reply := rig.Client.Do(route.Era.Opening())
		refused(t, route, reply, http.StatusUnauthorized)
		if route.Front == fake.HTTP {
			equal(t, "WWW-Authenticate", reply.Header.Get("WWW-Authenticate"), challenge)
		}
		rig.Shim.Stderr.Await(t, "browser")
	})
}

func TestARedirectWithinTheOriginIsOneCall(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP, fake.SSE).Run(t, func(t *testing.T, route testkit.Route) {
		server := testkit.NewServer(t, route.Upstream)
		server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path == "/mcp" {
				http.Redirect(w, r, server.URL+"/", http.StatusTemporaryRedirect)
			}
			return r.URL.Path == "/mcp"
		})
		rig := route.Before(t, server, testkit.Scenario(t, fake.Write, shortenRef), "--header", "Authorization: Bearer walnut")
		returned(t, rig.Client.Open().Call(fake.Write, longRef), shortRef)
		equal(t, "Authorization", server.AwaitCall(fake.Write).Header.Get("Authorization"), "Bearer walnut")
		equal(t, "the attempts", len(rig.Expect(call.Committed)[0].Attempts), 1)
		equal(t, "the writes", len(server.Writes()), 1)
	})
}

func TestARedirectToAnotherOriginCarriesNoCredentials(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP).Run(t, func(t *testing.T, route testkit.Route) {
		other := testkit.NewServer(t, fake.HTTP)
		other.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			if seen := fmt.Sprint(r.URL, r.Header); strings.Contains(seen, "walnut") {
				t.Errorf("a credential reached another origin: %s", seen)
			}
			return false
		})
		first := testkit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		})
		config := testkit.Config(t, fmt.Sprintf("servers:\n  shop: {url: %q, headers: {X-Api-Key: walnut-1}, auth: {type: bearer, token: walnut-2}}", first.URL+"/mcp?key=walnut-3"))
		rig := route.Launch(t, "--config", config, "--server", "shop")
		if route.Front == fake.HTTP {
			rig.Client.HTTP.Header.Set("Authorization", "Bearer walnut-4")
			rig.Client.HTTP.Header.Set("Cookie", "login=walnut-5")
		}
		returned(t, rig.Client.Open().Call(fake.Write, longRef), longRef)
		rig.Expect(call.Committed)
		equal(t, "the writes", len(other.Writes()), 1)
	})
}

// The fake server refuses a Host that is not its own address.
func TestAnOlderSSEServerThatChecksHostWorks(t *testing.T) {
	testkit.AllRoutes().To(fake.SSE).Run(t, func(t *testing.T, route testkit.Route) {
		for _, flags := range [][]string{nil, {"--transport", "sse"}} {
			rig := route.Start(t, append(flags, testkit.Scenario(t, fake.Write, shortenRef))...)
			returned(t, rig.Client.Call(fake.Write, longRef), shortRef)
			rig.Expect(call.Committed)
			equal(t, "the handshakes", len(rig.Server.Received("initialize")), 1)
		}
	})
}
