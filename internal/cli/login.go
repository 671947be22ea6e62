package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/auth"
	"github.com/toolfault/toolfault/internal/proxy/login"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/term"
)

type loginCommand struct {
	target    loginTarget
	options   login.Options
	secretEnv string
	noBrowser bool
	timeout   time.Duration
}

func newLoginCommand() *cobra.Command {
	c := &loginCommand{}
	cmd := &cobra.Command{
		Use:   "login " + loginUsage,
		Short: "Log in to a hosted server in the browser",
		Long: `Log in to a hosted server in the browser. Every command that reaches its URL then sends the token,
and refreshes it. Only you can read the token, and no run holds it.`,
		Example: `  toolfault login --url https://mcp.example.com/mcp
  toolfault login --server travel --no-browser`,
		Args:              noLoginArgument,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.target.bind(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&c.noBrowser, "no-browser", false, "print the link, and open nothing")
	flags.StringArrayVar(&c.options.Scopes, "scope", nil, "ask for `SCOPE` instead of what the server suggests (repeatable)")
	flags.StringVar(&c.options.ClientID, "client-id", "", "`ID` of an OAuth client that you registered, or the URL of its metadata (default: register one)")
	flags.StringVar(&c.secretEnv, "client-secret-env", "", "take that client's secret from the variable `VAR`")
	flags.IntVar(&c.options.Port, "port", 0, "the browser comes back to http://127.0.0.1:`PORT`/callback (default: any free one)")
	flags.DurationVar(&c.timeout, "timeout", 5*time.Minute, "how long the login may take")
	return cmd
}

func (c *loginCommand) checkFlags() error {
	c.options.Scopes = strings.Fields(strings.Join(c.options.Scopes, " "))
	c.options.ClientSecret = strings.TrimRight(os.Getenv(c.secretEnv), "\r\n")
	switch {
	case c.timeout <= 0:
		return fmt.Errorf("--timeout is %v; give a time above zero, such as 5m", c.timeout)
	case c.options.Port < 0 || c.options.Port > math.MaxUint16:
		return fmt.Errorf("--port is %d; give one from 1 to %d", c.options.Port, math.MaxUint16)
	case c.secretEnv != "" && c.options.ClientID == "":
		return errors.New("--client-secret-env needs --client-id")
	case c.secretEnv != "" && c.options.ClientSecret == "":
		return errors.New("--client-secret-env names no variable that is set; put the secret in a variable and give its name")
	}
	return nil
}

func (c *loginCommand) run(cmd *cobra.Command) error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	entry, err := c.target.find(cmd)
	if err != nil {
		return err
	}
	if entry.Auth.Type != "" || entry.Header.Get("Authorization") != "" {
		return fmt.Errorf("the server %q has an auth block or an Authorization header, which would outrank a login; remove that first", entry.Name)
	}
	c.options.Header, c.options.Transport = entry.Header, entry.Transport
	c.options.Show = func(link string) { c.show(cmd, link) }
	ctx, cancel := context.WithTimeoutCause(cmd.Context(), c.timeout, fmt.Errorf("it took more than %v; try again, or raise --timeout", c.timeout))
	defer cancel()
	server := term.Clean(auth.Resource(entry.URL))
	lasting, err := login.For(store.LoginsDir(), entry.URL).LogIn(ctx, c.options)
	switch {
	case errors.Is(err, login.ErrNotNeeded):
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s needs no login.\n", server)
	case err != nil:
		return noVerdict(fmt.Errorf("cannot log in to %s: %w", server, err))
	case lasting:
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Logged in to %s.\n", server)
	default:
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Logged in to %s. It gave no refresh token, so log in again when this one expires.\n", server)
	}
	return err
}

func (c *loginCommand) show(cmd *cobra.Command, link string) {
	if !c.noBrowser && proc.OpenBrowser(link) == nil {
		cmd.PrintErrln("Log in in your browser. If it did not open, use this link:")
	} else {
		cmd.PrintErrln("To log in, open this link in a browser on this machine:")
	}
	fmt.Fprintln(cmd.OutOrStdout(), term.Clean(link))
}

func isLoggedIn(url string) bool { return login.For(store.LoginsDir(), url).Exists() }

func newLogoutCommand() *cobra.Command {
	var target loginTarget
	cmd := &cobra.Command{
		Use:               "logout " + loginUsage,
		Short:             "Delete a server's login, and have it revoked",
		Example:           "  toolfault logout --url https://mcp.example.com/mcp",
		Args:              noLoginArgument,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			entry, err := target.find(cmd)
			if err != nil {
				return err
			}
			stored, message := login.For(store.LoginsDir(), entry.URL), "You are not logged in to %s.\n"
			if stored.Exists() {
				revoked, err := stored.LogOut(cmd.Context())
				if err != nil {
					return noVerdict(err)
				}
				message = "Logged out of %s. The tokens are deleted, but its authorization server did not revoke them.\n"
				if revoked {
					message = "Logged out of %s. The tokens are deleted and revoked.\n"
				}
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), message, term.Clean(auth.Resource(entry.URL)))
			return err
		},
	}
	target.bind(cmd)
	return cmd
}
