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

func TestARevokedClientTokenIsReplacedForTheNextCall(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP, fake.SSE).In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		var issued, revoked atomic.Int32
		server, runDir := testkit.NewServer(t, route.Upstream), t.TempDir()
		issuer := testkit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
			equal(t, "the resource", r.FormValue("resource"), server.URL)
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"access_token":"walnut-tree-%d"}`, issued.Add(1))
		})
		server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			dead := r.Method == http.MethodPost && r.Header.Get("Authorization") == fmt.Sprint("Bearer walnut-tree-", revoked.Load())
			if dead {
				w.WriteHeader(http.StatusUnauthorized)
			}
			return dead
		})
		config := testkit.Config(t, fmt.Sprintf(`servers: {shop: {url: "%s?key=1", auth: {type: oauth2_client_credentials, token_url: %q, client_id: app, client_secret_env: SECRET}}}`,
			server.URL, issuer.URL))
		cmd := testkit.Command(t, route.Command(), "--config", config, "--server", "shop", "--run-dir", runDir)
		cmd.Env = append(cmd.Env, "SECRET=hazelnut")
		client := connect(t, route, cmd)
		returned(t, client.Call(fake.Write, oneItem), oneItem)

		revoked.Store(1)
		refused(t, route, client.Call(fake.Write, oneItem), http.StatusUnauthorized)
		const echo = `{"note":"saw walnut-tree-2"}`
		returned(t, client.Call(fake.Write, oneItem), oneItem)
		returned(t, client.Call(fake.Read, echo), echo)
		equal(t, "the writes", len(server.Writes()), 2)
		equal(t, "a token on disk", strings.Contains(stored(t, runDir), "walnut"), false)

		revoked.Store(2)
		contains(t, "a listing, which is sent again", client.Do(client.Request(client.NewID(), "tools/list")).Get("result"), fake.Write)
		equal(t, "the tokens issued", issued.Load(), 3)
	})
}

func TestA400EndsASessionOnlyIfTheServerHasForgottenIt(t *testing.T) {
	testkit.AllRoutes().From(fake.Stdio).To(fake.HTTP).In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		for _, body := range []string{"", `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"Bad Request: Server not initialized"}}`} {
			server := testkit.NewServer(t, fake.HTTP)
			var restarted, badRequest atomic.Bool
			server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				if r.Header.Get("Mcp-Session-Id") == "" {
					restarted.Store(false)
				}
				refuses := r.Method == http.MethodPost && (restarted.Load() || badRequest.Swap(false))
				if refuses {
					http.Error(w, body, http.StatusBadRequest)
				}
				return refuses
			})
			rig := route.Before(t, server)
			rig.Client.Open()
			for i, cause := range []*atomic.Bool{&badRequest, &restarted} {
				returned(t, rig.Client.Call(fake.Read, oneItem), oneItem)
				cause.Store(true)
				equal(t, "whether the call failed", rig.Client.Call(fake.Write, oneItem).Get("error") != "", true)
				returned(t, rig.Client.Call(fake.Write, oneItem), oneItem)
				equal(t, "the sessions", len(server.Received("initialize")), i+1)
			}
			rig.Expect(call.Committed, call.Failed, call.Committed, call.Committed, call.Failed, call.Committed)
			equal(t, "the writes", len(server.Writes()), 2)
			equal(t, "other messages", fmt.Sprint(rig.Client.Unread()), "[]")
		}
	})
}
