package llm

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
)

func TestAReplyWithoutEndIsCutOffAtALimit(t *testing.T) {
	for _, c := range []struct{ contentType, piece, want string }{
		{"application/json", "[", "limit"},
		{"text/event-stream", "data: and so on ", "limit"},
		{"text/event-stream", "data: {}\n\n", "limit"},
		{"text/event-stream", "\n", "more than 500000 events"},
	} {
		upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.contentType)
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, strings.Repeat(c.piece, 1000))
			}
		}))
		p, err := newProxy(Upstream{URL: upstream.URL}, 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		reply := p.RoundTrip(t.Context(), &call.Call{Tool: call.Tool{Name: "/v1/messages"}, Header: http.Header{}, Agent: &exchange{withheld: true}})
		if reply.Status != http.StatusBadGateway || reply.Effect != call.Unknown || !strings.Contains(string(reply.Body), c.want) {
			t.Errorf("%q without end gave %d, %s, %.200s", c.piece, reply.Status, reply.Effect, reply.Body)
		}
		upstream.Close()
	}
}
