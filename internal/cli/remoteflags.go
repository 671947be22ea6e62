package cli

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/proxy/auth"
)

// remoteFlags describe a server on HTTP. Each that may hold a secret has a second
// form that names a variable, since any user of a machine can read its arguments.
type remoteFlags struct {
	url, urlEnv, bearerEnv, transport string
	headers, headerEnvs               []string
}

func (r *remoteFlags) bind(flags *pflag.FlagSet) {
	flags.StringVar(&r.url, "url", "", "`URL` of a streamable HTTP or HTTP+SSE server")
	flags.StringVar(&r.urlEnv, "url-env", "", "take the URL from the variable `VAR`")
	flags.StringArrayVar(&r.headers, "header", nil, "`'Name: value'` to send to the URL (repeatable)")
	flags.StringArrayVar(&r.headerEnvs, "header-env", nil, "send a header whose value is in a variable, given as `Name=VAR` (repeatable)")
	flags.StringVar(&r.bearerEnv, "bearer-env", "", "send the bearer token in the variable `VAR`")
	flags.StringVar(&r.transport, "transport", "", "http or sse, for a URL (default: found out)")
}

func (r *remoteFlags) hasURL() bool { return r.url != "" || r.urlEnv != "" }

// hasOptions reports whether any flag but the URL is given.
func (r *remoteFlags) hasOptions() bool {
	return len(r.headers)+len(r.headerEnvs) > 0 || r.bearerEnv != "" || r.transport != ""
}

func (r *remoteFlags) address() (string, error) {
	address, source := r.url, "--url"
	if r.urlEnv != "" {
		address, source = os.Getenv(r.urlEnv), "the variable "+r.urlEnv
	}
	if r.url != "" && r.urlEnv != "" {
		return "", errors.New("give --url or --url-env, not both")
	}
	if address == "" {
		return "", fmt.Errorf("%s, which --url-env names, is not set", source)
	}
	if err := auth.CheckURL(address); err != nil {
		return "", fmt.Errorf("%s: %w", source, err)
	}
	return address, nil
}

// apply puts the flags on top of what an entry says.
func (r *remoteFlags) apply(entry *config.Server) error {
	if entry.URL == "" && r.hasOptions() {
		return errors.New("--header, --header-env, --bearer-env and --transport are for a server with a URL")
	}
	switch r.transport {
	case "":
	case "http", "sse":
		entry.Transport = r.transport
	default:
		return fmt.Errorf("--transport is %q; expected http or sse", r.transport)
	}
	if r.bearerEnv != "" {
		entry.Auth = auth.Spec{Type: auth.Bearer, Env: r.bearerEnv}
	}
	given, err := r.header()
	if err != nil {
		return err
	}
	for name, values := range entry.Header {
		if given[name] == nil {
			given[name] = values
		}
	}
	entry.Header = given
	return nil
}

func (r *remoteFlags) header() (http.Header, error) {
	lines := append([]string(nil), r.headers...)
	for _, pair := range r.headerEnvs {
		name, variable, found := strings.Cut(pair, "=")
		if !found {
			return nil, errors.New("--header-env takes Name=VAR")
		}
		// Clients leave out a header whose variable is unset, so that is no error.
		if value := strings.TrimSpace(os.Getenv(variable)); value != "" {
			lines = append(lines, name+":"+value)
		}
	}
	header := http.Header{}
	for _, line := range lines {
		name, value, found := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		if !found || auth.CheckHeaderName(name) != nil || strings.ContainsAny(value, "\r\n") {
			// The value may be a secret, so it isn't repeated.
			return nil, errors.New("a header must be one line, 'Name: value'")
		}
		header.Add(name, strings.TrimSpace(value))
	}
	return header, nil
}
