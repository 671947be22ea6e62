package faults

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// What kinds do to a call to a model, where that differs from a call to a tool.

func (f *firing) api() api.API { return api.API(f.call.Tool.Name) }

// modelFailure is an error in the provider's own shape.
func (f *firing) modelFailure(e failure, effect call.Effect) call.Reply {
	header := http.Header{"Content-Type": {"application/json"}}
	if f.sdkRetry == sdkRetryNever {
		header.Set("X-Should-Retry", "false")
	}
	if e.status == http.StatusTooManyRequests && e.retryAfter > 0 {
		// The official clients prefer this header, which can hold a fraction of a second.
		header.Set("Retry-After-Ms", strconv.FormatInt(int64(math.Ceil(e.retryAfter.Seconds()*1000)), 10))
		if f.api() == api.Messages {
			header.Set("Anthropic-Ratelimit-Requests-Remaining", "0")
			header.Set("Anthropic-Ratelimit-Requests-Reset", f.now().Add(e.retryAfter).UTC().Format("2006-01-02T15:04:05Z"))
		} else {
			header.Set("X-Ratelimit-Remaining-Requests", "0")
			header.Set("X-Ratelimit-Reset-Requests", e.retryAfter.String())
		}
	}
	return call.Reply{Body: f.api().Error(e.status, f.message), Status: e.status, Header: header, Effect: effect, Outage: e.outage}
}

// editModelReply runs the call while hiding it from the agent, and then lets edit change the plain
// body or the events of the stream.
func (f *firing) editModelReply(ctx context.Context, edit func(reply *call.Reply, events []wire.Event)) call.Reply {
	reply, committed := f.commit(ctx)
	if !committed {
		return f.pass(reply)
	}
	f.fired()
	var events []wire.Event
	if wire.IsEventStream(reply.Header) {
		events = slices.Collect(api.Events(reply.Body))
	}
	edit(&reply, events)
	return reply
}

// firstHalf returns the first half of a stream's events, or of a plain body's bytes.
func firstHalf(body []byte, events []wire.Event) []byte {
	if events == nil {
		return bytes.ToValidUTF8(body[:len(body)/2], nil)
	}
	var kept []byte
	for _, event := range events[:len(events)/2] {
		kept = append(kept, event.Raw...)
	}
	return kept
}

func modelErrorAfterCommit(ctx context.Context, f *firing) call.Reply {
	return f.editModelReply(ctx, func(reply *call.Reply, events []wire.Event) {
		if events == nil {
			*reply = f.modelFailure(crashed(f.call), reply.Effect)
		} else {
			sent := firstHalf(reply.Body, events)
			reply.Body = slices.Concat(sent, f.api().FailStream(sent, f.message))
		}
	})
}

func modelCutResponse(ctx context.Context, f *firing) call.Reply {
	return f.editModelReply(ctx, func(reply *call.Reply, events []wire.Event) { reply.Body = firstHalf(reply.Body, events) })
}

func modelDisconnectAfterCommit(ctx context.Context, f *firing) call.Reply {
	return f.editModelReply(ctx, func(reply *call.Reply, events []wire.Event) {
		reply.Body, reply.Ending = firstHalf(reply.Body, events), call.Dropped
	})
}

func modelEmptyResponse(ctx context.Context, f *firing) call.Reply {
	return f.editModelReply(ctx, func(reply *call.Reply, _ []wire.Event) { reply.Body = []byte{} })
}

func modelInvalidJSON(ctx context.Context, f *firing) call.Reply {
	return f.corruptModelReply(ctx, func([]byte) []byte { return []byte(`{'content': None}`) })
}

// modelSchemaViolation keeps the envelope, and breaks the member that holds the content.
func modelSchemaViolation(ctx context.Context, f *firing) call.Reply {
	return f.corruptModelReply(ctx, func(data []byte) []byte {
		holders := []string{"choices", "content", "output", "delta", "content_block", "item", "part", "response", "message"}
		at := slices.IndexFunc(holders, func(key string) bool { return rawjson.Field(data, key) != nil })
		return rawjson.WithField(data, holders[max(at, 0)], []byte("null"))
	})
}

// corruptModelReply changes a plain body, or the data of an event in the middle of a stream.
func (f *firing) corruptModelReply(ctx context.Context, change func(data []byte) []byte) call.Reply {
	return f.editModelReply(ctx, func(reply *call.Reply, events []wire.Event) {
		if len(events) == 0 {
			reply.Body = change(wire.Trim(reply.Body))
			return
		}
		// Clients ignore pings and comments, so pick an event that has content.
		middle := len(events) / 2
		for middle > 0 && !bytes.Contains(events[middle].Data, []byte(`"delta"`)) {
			middle--
		}
		events[middle] = events[middle].WithData(change(wire.Trim(events[middle].Data)))
		reply.Body = nil
		for _, event := range events {
			reply.Body = append(reply.Body, event.Raw...)
		}
	})
}

func modelWrongContent(ctx context.Context, f *firing) call.Reply {
	return f.replaceModelText(ctx, cmp.Or(f.body, "Here is a simple recipe for tomato soup: soften an onion, add tomatoes and stock, simmer for twenty minutes, and blend."))
}

func modelLargeResponse(ctx context.Context, f *firing) call.Reply {
	return f.replaceModelText(ctx, f.largeText())
}

// replaceModelText gives a well-formed reply with another text.
func (f *firing) replaceModelText(ctx context.Context, text string) call.Reply {
	return f.editModelReply(ctx, func(reply *call.Reply, events []wire.Event) {
		request := api.ReadRequest(f.call.Body)
		request.Stream = events != nil
		reply.Body, _ = f.api().Compose(request, api.Draft{Serial: fmt.Sprintf("%016x", f.rng.Uint64()), Created: f.now(), Text: text})
	})
}
