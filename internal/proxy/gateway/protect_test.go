package gateway

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestProtect(t *testing.T) {
	for name, tc := range map[string]struct {
		token, host string
		header      http.Header
		status      int
		passedOn    string // the Authorization that the server gets
	}{
		"loopback":            {host: "127.0.0.1:5005", status: 200},
		"IPv6 loopback":       {host: "[::1]:5005", status: 200},
		"local page":          {host: "localhost:5005", header: http.Header{"Origin": {"http://localhost:6274"}}, status: 200},
		"rebound name":        {host: "shop.example:5005", status: 403},
		"look-alike name":     {host: "127.0.0.1.shop.example", status: 403},
		"foreign page":        {host: "localhost", header: http.Header{"Origin": {"https://shop.example"}}, status: 403},
		"sandboxed page":      {host: "localhost", header: http.Header{"Origin": {"null"}}, status: 403},
		"no token":            {token: "t", host: "shim.example", status: 401},
		"wrong token":         {token: "t", host: "shim.example", header: http.Header{"Authorization": {"Bearer u"}}, status: 401},
		"token is kept back":  {token: "t", host: "shim.example", header: http.Header{"Authorization": {"Bearer t"}}, status: 200},
		"token as an API key": {token: "t", host: "shim.example", header: http.Header{"X-Api-Key": {"t"}}, status: 200},
		"server's own bearer": {token: "t", host: "shim.example", header: http.Header{TokenHeader: {"t"}, "Authorization": {"Bearer u"}}, status: 200, passedOn: "Bearer u"},
		"foreign page, token": {token: "t", host: "shim.example", header: http.Header{TokenHeader: {"t"}, "Origin": {"https://shop.example"}}, status: 403},
	} {
		t.Run(name, func(t *testing.T) {
			request := httptest.NewRequest(http.MethodPost, "/mcp", nil)
			request.Host = tc.host
			if tc.header != nil {
				request.Header = tc.header
			}
			response, passedOn := httptest.NewRecorder(), ""
			Protect(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				passedOn = r.Header.Get("Authorization") + r.Header.Get(TokenHeader) + r.Header.Get("X-Api-Key")
			}), tc.token).ServeHTTP(response, request)
			if response.Code != tc.status || passedOn != tc.passedOn {
				t.Errorf("got %d and passed on %q, want %d and %q", response.Code, passedOn, tc.status, tc.passedOn)
			}
		})
	}
}
