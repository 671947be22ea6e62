package faults

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
)

// refusal answers in the model's place, so it costs no tokens.
func refusal(_ context.Context, f *firing) call.Reply {
	f.fired()
	body, header := f.api().Compose(api.ReadRequest(f.call.Body), api.Draft{
		Serial: fmt.Sprintf("%016x", f.rng.Uint64()), Created: f.now(),
		Text: cmp.Or(f.message, "I'm sorry, but I can't help with that request."), Refuses: true,
	})
	return call.Reply{Body: body, Status: http.StatusOK, Header: header, Effect: call.NotRun}
}
