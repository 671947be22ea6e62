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
	"slices"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/internal/llm"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/shim"
)

// A Gateway serves several MCP servers on one address.
type Gateway struct {
	servers []shim.Server
	options shim.Options
	token   string
	// model is nil where no model is served.
	model  *llm.Handler
	mounts []mount

	mu       sync.Mutex
	handlers map[string]*shim.Handler
	closed   bool
}

// New prepares a shim for each server, which starts when it is first asked for.
// The first is also the one at /mcp.
func New(served []shim.Server, o shim.Options, token string) *Gateway {
	return &Gateway{servers: served, options: o, token: token, handlers: map[string]*shim.Handler{}}
}

type mount struct {
	prefix  string
	handler http.Handler
}

// Mount gives h the path prefix and all below it, unchanged and behind the same
// guard. The gateway's own endpoints come first, and then the longest prefix.
// It must be called before Serve.
func (g *Gateway) Mount(prefix string, h http.Handler) {
	g.mounts = append(g.mounts, mount{strings.TrimSuffix(prefix, "/") + "/", h})
	slices.SortStableFunc(g.mounts, func(a, b mount) int { return len(b.prefix) - len(a.prefix) })
}

// ServeModel adds the model endpoints.
func (g *Gateway) ServeModel(upstream llm.Upstream) (err error) {
	g.model, err = llm.New(upstream, g.options)
	return err
}

// StartAll starts every server now, to learn whether they do.
func (g *Gateway) StartAll() error {
	for _, server := range g.servers {
		if _, err := g.handler(server); err != nil {
			g.closeHandlers()
			return err
		}
	}
	return nil
}

func (g *Gateway) handler(server shim.Server) (*shim.Handler, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if handler := g.handlers[server.Name]; handler != nil {
		return handler, nil
	}
	if g.closed {
		return nil, errors.New("the shim is shutting down")
	}
	handler, err := shim.NewHandler(servers.InDir(server, g.options.Run.Dir()), g.options)
	if err == nil {
		g.handlers[server.Name] = handler
	}
	return handler, err
}

// Paths lists the endpoints that are worth telling a user.
func (g *Gateway) Paths() []string {
	var paths []string
	if len(g.servers) > 0 {
		paths = append(paths, "/mcp")
	}
	if len(g.servers) > 1 {
		for _, server := range g.servers {
			paths = append(paths, "/mcp/"+url.PathEscape(server.Name))
		}
	}
	if g.model != nil {
		paths = append(paths, "/v1")
	}
	return paths
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := strings.TrimSuffix(r.URL.Path, "/")
	named := slices.IndexFunc(g.servers, func(server shim.Server) bool { return path == "/mcp" || path == "/mcp/"+server.Name })
	mounted := slices.IndexFunc(g.mounts, func(m mount) bool { return strings.HasPrefix(path+"/", m.prefix) })
	switch {
	case named >= 0:
		if handler, err := g.handler(g.servers[named]); err != nil {
			Refuse(w, http.StatusBadGateway, err.Error())
		} else {
			handler.ServeHTTP(w, r)
		}
	case llm.Serves(r.URL.Path) && g.model != nil:
		g.model.ServeHTTP(w, r)
	case llm.Serves(r.URL.Path):
		Refuse(w, http.StatusNotFound, "no model is served; add an llm block to toolfault.yaml")
	case path == "/healthz":
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"status":"ok"}`)
	case mounted >= 0:
		g.mounts[mounted].handler.ServeHTTP(w, r)
	default:
		Refuse(w, http.StatusNotFound, "no such endpoint; try "+strings.Join(g.Paths(), " or "))
	}
}

// Serve answers on listener until ctx ends, then stops the servers.
func (g *Gateway) Serve(ctx context.Context, listener net.Listener) error {
	return g.serve(ctx, listener, g)
}

// serve is Serve with a handler in front of the gateway.
func (g *Gateway) serve(ctx context.Context, listener net.Listener, front http.Handler) error {
	// No write timeout: a reply may take minutes, and a stream lasts for ever.
	limited := &limitedListener{Listener: listener}
	server := &http.Server{
		Handler: Protect(front, g.token), ConnState: limited.trackState,
		ReadHeaderTimeout: readHeaderTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(limited) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	// Closing the handlers answers what is pending; the connections stay until
	// those answers are out.
	shutdownCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	var closing sync.WaitGroup
	closing.Go(g.closeHandlers)
	if server.Shutdown(shutdownCtx) != nil {
		err = errors.Join(err, server.Close())
	}
	closing.Wait()
	return err
}

func (g *Gateway) closeHandlers() {
	g.mu.Lock()
	g.closed = true // from here on, nothing writes to g.handlers
	g.mu.Unlock()
	if g.model != nil {
		_ = g.model.Close()
	}
	var closing sync.WaitGroup
	for _, handler := range g.handlers {
		closing.Go(func() { _ = handler.Close() })
	}
	closing.Wait()
}
