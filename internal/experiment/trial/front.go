package trial

import (
	"context"
	"fmt"
	"net"
	"sync"

	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/gateway"
	"github.com/toolfault/toolfault/shim"
)

// A front is the trial's HTTP shim. It starts no server until one is asked for.
type front struct {
	url   string
	close func()
}

func (t *trial) listen(options shim.Options) (*front, error) {
	if t.guest != nil {
		options.MaxMessageSize = t.guest.maxMessageSize
	}
	var served []shim.Server
	for _, server := range t.servers {
		server.AlwaysList = t.address != nil || t.guest != nil
		served = append(served, ServerInTrial(server, t.Dir))
	}
	routes := gateway.New(served, options, "")
	if t.model != nil {
		if err := routes.ServeModel(*t.model); err != nil {
			return nil, err
		}
	}
	switch {
	case t.guest != nil:
		t.guest.Line = gateway.NewLine(routes)
		return &front{t.guest.url, sync.OnceFunc(t.guest.Line.Close)}, nil
	case t.address != nil:
		line := gateway.NewLine(routes)
		t.address.trials.Attach(line)
		return &front{t.address.url, sync.OnceFunc(line.Close)}, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot listen for the agent: %w", err)
	}
	return &front{mcpURL(listener), proc.InBackground(context.Background(), func(ctx context.Context) { _ = routes.Serve(ctx, listener) })}, nil
}
