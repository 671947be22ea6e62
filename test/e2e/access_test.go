package e2e

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestConfiguredHeadersAndCredentialsReachTheServer(t *testing.T) {
	testkit.AllRoutes().To(fake.HTTP, fake.SSE).In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		var grants atomic.Int32
		issuer := testkit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
			id, secret, _ := r.BasicAuth()
			id, secret = cmp.Or(id, r.FormValue("client_id")), cmp.Or(secret, r.FormValue("client_secret"))
			equal(t, "the token request", strings.Join([]string{r.FormValue("grant_type"), id, secret, r.FormValue("scope")}, "|"), "client_credentials|app|walnut|read write")
			grants.Add(1)
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"access_token":"walnut-granted","token_type":"Bearer","expires_in":3600}`)
		})
		for _, c := range []struct{ entry, header, want string }{
			{`auth: {type: none}`, "Authorization", ""},
			{`headers: {X-Team: "${SECRET}-${UNSET_IN_TEST:-red}"}`, "X-Team", "walnut-red"},
			{`auth: {type: bearer, env: SECRET}`, "Authorization", "Bearer walnut"},
			{`auth: {type: bearer, token: walnut-inline}`, "Authorization", "Bearer walnut-inline"},
			{`auth: {type: api_key, header_name: X-Key, env: SECRET}`, "X-Key", "walnut"},
			{`auth: {type: basic, username: app, password_env: SECRET}`, "Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte("app:walnut"))},
			{`auth: {type: oauth2_client_credentials, token_url: "` + issuer.URL + `", client_id: app, client_secret_env: SECRET, scopes: [read, write]}`,
				"Authorization", "Bearer walnut-granted"},
		} {
			server, runDir := testkit.NewServer(t, route.Upstream), t.TempDir()
			server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
				equal(t, c.entry+", on "+r.Method, r.Header.Get(c.header), c.want)
				return false
			})
			config := testkit.Config(t, fmt.Sprintf("servers:\n  shop: {url: %q, %s}", server.URL, c.entry))
			cmd := testkit.Command(t, route.Command(), "--config", config, "--server", "shop", "--run-dir", runDir)
			cmd.Env = append(cmd.Env, "SECRET=walnut")
			returned(t, connect(t, route, cmd).Call(fake.Write, longRef), longRef)
			equal(t, c.entry+": a credential on disk", strings.Contains(stored(t, runDir), "walnut"), false)
		}
		equal(t, "the tokens granted", grants.Load(), 1)
	})
}

func TestAForeignOriginOrHostIsRefused(t *testing.T) {
	testkit.AllRoutes().From(fake.HTTP).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		post := func(origin, host string) int {
			request := rig.Client.HTTP.Request(http.MethodPost, route.Era.ToolCall(rig.Client.NewID(), fake.Write, "{}"))
			if origin != "" {
				request.Header.Set("Origin", origin)
			}
			if host != "" {
				request.Host = host + ":" + request.URL.Port()
			}
			response := rig.Client.HTTP.Do(request)
			response.Text()
			return response.StatusCode
		}
		for _, origin := range []string{"https://site.example", "http://localhost.site.example", "http://127.0.0.1.site.example", "null"} {
			equal(t, "the status for Origin "+origin, post(origin, ""), http.StatusForbidden)
		}
		for _, host := range []string{"site.example", "localhost.site.example"} {
			equal(t, "the status for Host "+host, post("", host), http.StatusForbidden)
		}
		equal(t, "the writes", len(rig.Server.Writes()), 0)
		equal(t, "the status for a local Origin and Host", post("http://localhost:6274", "localhost"), http.StatusOK)
	})
}

func TestServeWillNotStartOffLoopbackWithoutAToken(t *testing.T) {
	t.Parallel()
	ran := testkit.Run(t, testkit.Command(t, "serve", "--listen", "0.0.0.0:0", "--", testkit.FakeServer(t)))
	equal(t, "the exit code", ran.Code, 2)
	contains(t, "stderr", ran.Stderr, "--token")
}

func TestServesTokenIsRequiredAndGoesNoFurther(t *testing.T) {
	t.Parallel()
	route := testkit.Route{Front: fake.HTTP, Upstream: fake.HTTP, Era: testkit.Stateless}
	rig := route.Start(t, "--token", "walnut")
	equal(t, "the status with no token", rig.Client.Call(fake.Write, "{}").Status, http.StatusUnauthorized)
	rig.Client.HTTP.Header.Set("Authorization", "Bearer peanut")
	equal(t, "the status with a wrong token", rig.Client.Call(fake.Write, "{}").Status, http.StatusUnauthorized)
	rig.Client.HTTP.Header.Set("Authorization", "Bearer walnut")
	returned(t, rig.Client.Call(fake.Write, longRef), longRef)
	equal(t, "the server's Authorization", rig.Server.AwaitCall(fake.Write).Header.Get("Authorization"), "")
	equal(t, "the writes", len(rig.Server.Writes()), 1)
}
