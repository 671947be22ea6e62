// Package gateway is the HTTP server of `toolfault serve`: its routes, and the
// order in which it starts and stops.
package gateway

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/toolfault/toolfault/internal/guard"
	"github.com/toolfault/toolfault/internal/servers"
	"github.com/toolfault/toolfault/shim"
)

// A Gateway serves several MCP servers on one address.
type Gateway struct {
	names    []string
	handlers map[string]*shim.Handler
	token    string
}

// New starts a shim for each server. The first is also the one at /mcp.
func New(served []shim.Server, o shim.Options, token string) (*Gateway, error) {
	g := &Gateway{handlers: map[string]*shim.Handler{}, token: token}
	for _, server := range served {
		handler, err := shim.NewHandler(servers.InDir(server, o.Run.Dir()), o)
		if err != nil {
			g.closeHandlers()
			return nil, err
		}
		g.names, g.handlers[server.Name] = append(g.names, server.Name), handler
	}
	return g, nil
}

// Paths lists the endpoints that are worth telling a user.
func (g *Gateway) Paths() []string {
	paths := []string{"/mcp"}
	if len(g.names) > 1 {
		for _, name := range g.names {
			paths = append(paths, "/mcp/"+url.PathEscape(name))
		}
	}
	return paths
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := strings.TrimSuffix(r.URL.Path, "/")
	name, named := strings.CutPrefix(path, "/mcp/")
	switch {
	case path == "/mcp":
		g.handlers[g.names[0]].ServeHTTP(w, r)
	case named && g.handlers[name] != nil:
		g.handlers[name].ServeHTTP(w, r)
	case path == "/healthz":
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"status":"ok"}`)
	default:
		guard.Refuse(w, http.StatusNotFound, "no such endpoint; try "+strings.Join(g.Paths(), " or "))
	}
}

// Serve answers on listener until ctx ends, then stops the servers.
func (g *Gateway) Serve(ctx context.Context, listener net.Listener) error {
	// No write timeout: a reply may take minutes, and a stream lasts for ever.
	server := &http.Server{Handler: guard.Protect(g, g.token), ReadHeaderTimeout: 30 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	// Closing the handlers answers what is pending; the connections stay until
	// those answers are out.
	const patience = 1800 * time.Millisecond
	flushed, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	var closing sync.WaitGroup
	closing.Go(g.closeHandlers)
	if server.Shutdown(flushed) != nil {
		err = errors.Join(err, server.Close())
	}
	closing.Wait()
	return err
}

func (g *Gateway) closeHandlers() {
	var closing sync.WaitGroup
	for _, handler := range g.handlers {
		closing.Go(func() { _ = handler.Close() })
	}
	closing.Wait()
}
