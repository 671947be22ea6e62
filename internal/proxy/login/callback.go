package login

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/auth"
)

const callbackPath = "/callback"

// A callback is the address on this machine to which the issuer sends the browser back.
type callback struct {
	url      string
	listener net.Listener
}

func listenForCallback(port int) (*callback, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return nil, fmt.Errorf("cannot listen for the browser: %w", err)
	}
	return &callback{"http://" + listener.Addr().String() + callbackPath, listener}, nil
}

func (c *callback) close() { _ = c.listener.Close() }

// await calls begin, and waits for the browser. It ignores a request with another state, such as one from an older tab.
func (c *callback) await(ctx context.Context, state string, begin func()) (*sdk.AuthorizationResult, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: requestTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if r.URL.Path != callbackPath || query.Get("state") != state {
			http.Error(w, "This is not the login that toolfault is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "You can close this tab. toolfault shows the result in your terminal.")
		select {
		case answers <- query:
		default:
		}
	})}
	go func() { _ = server.Serve(c.listener) }()
	defer func() {
		// A browser may keep a spare connection open, so the page gets only a moment to leave.
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(ctx)
	}()
	begin()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case query := <-answers:
		if query.Get("code") == "" {
			reason := strings.TrimSpace(query.Get("error") + " " + query.Get("error_description"))
			return nil, fmt.Errorf("the authorization server gave no code: %q", reason)
		}
		return &sdk.AuthorizationResult{Code: query.Get("code"), State: state, Iss: query.Get("iss")}, nil
	}
}
