package llm

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// askForUsage makes a call. A chat stream reports its tokens only on request, so where the agent
// made none, this does, and takes the report out of the stream and into cost.
func (m *Meter) askForUsage(ctx context.Context, c *call.Call, model call.Stage, cost *api.Usage) call.Reply {
	_, isProxy := model.(*proxy)
	body := wire.Trim(c.Body)
	if !isProxy || api.API(c.Tool.Name) != api.Chat || m.refusesUsage.Load() || !rawjson.Valid(body) {
		return model.RoundTrip(ctx, c)
	}
	if request := api.ReadRequest(body); !request.Stream || request.WantsUsage {
		return model.RoundTrip(ctx, c)
	}
	asking, x := *c, c.Agent.(*exchange)
	asking.Body = rawjson.WithField(body, "stream_options", rawjson.WithField(rawjson.Field(body, "stream_options"), "include_usage", []byte("true")))
	x.hiddenUsage = cost
	reply := model.RoundTrip(ctx, &asking)
	if rejected := reply.Status == http.StatusBadRequest || reply.Status == http.StatusUnprocessableEntity; !rejected || x.started || x.tail != nil {
		return reply
	}
	x.hiddenUsage = nil
	reply = model.RoundTrip(ctx, c)
	if reply.Effect == call.Committed {
		m.refusesUsage.Store(true)
	}
	return reply
}

// A usageRemover reads a chat stream as it would be had its usage not been asked for.
type usageRemover struct {
	io.Closer
	events *wire.EventReader
	usage  *api.Usage
	// unread is what has come and is no whole event yet, and ready what is left of the last event.
	unread, ready bytes.Buffer
	err           error
}

func withoutUsage(stream io.ReadCloser, limit int, usage *api.Usage) io.ReadCloser {
	r := &usageRemover{Closer: stream, usage: usage}
	r.events = wire.NewEventReader(io.TeeReader(io.LimitReader(stream, int64(limit)+1), &r.unread), limit)
	return r
}

func (r *usageRemover) Read(p []byte) (int, error) {
	for r.ready.Len() == 0 && r.err == nil {
		var event wire.Event
		if event, r.err = r.events.Next(); r.err != nil {
			r.ready.Write(r.unread.Bytes())
		} else {
			r.unread.Next(len(event.Raw))
			r.ready.Write(r.strip(event))
		}
	}
	if r.ready.Len() == 0 {
		return 0, r.err
	}
	return r.ready.Read(p)
}

func (r *usageRemover) strip(event wire.Event) []byte {
	data := wire.Trim(event.Data)
	usage := rawjson.Field(data, "usage")
	if usage == nil || !rawjson.Valid(data) {
		return event.Raw
	}
	r.usage.ReadTokens(data)
	if string(usage) != "null" && !rawjson.Get(data, "choices.0").Exists() && api.FailureInEvent(event) == nil {
		return nil
	}
	// Cutting the member out keeps the provider's spacing.
	for _, key := range []string{`,"usage":`, `, "usage": `} {
		if before, after, found := bytes.Cut(event.Raw, append([]byte(key), usage...)); found {
			return bytes.Join([][]byte{before, after}, nil)
		}
	}
	return event.WithData(rawjson.WithField(data, "usage", nil)).Bytes()
}
