package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/config/agents"
	"github.com/toolfault/toolfault/internal/config/check"
)

const loginUsage = "(--url URL | --server NAME)"

// loginTarget holds the flags with which login and logout name a server. They are some of inspect's.
type loginTarget struct{ sourceFlags }

func (t *loginTarget) bind(cmd *cobra.Command) {
	var inspect cobra.Command
	t.sourceFlags.bind(&inspect)
	for _, name := range []string{"url", "url-env", "header", "header-env", "server", "config", "from", "client"} {
		cmd.Flags().AddFlag(inspect.Flags().Lookup(name))
	}
}

func noLoginArgument(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return errors.New("a server's address goes after --url, and its name after --server")
	}
	return nil
}

// find returns the one server that the flags name.
func (t *loginTarget) find(cmd *cobra.Command) (entry config.Server, err error) {
	if _, err := t.takeFileArgument(cmd, nil); err != nil {
		return entry, err
	}
	cfg, err := t.load(cmd, nil)
	if err != nil {
		return entry, err
	}
	isConfigured := cfg.HasServer(t.server)
	switch {
	case t.remote.hasURL() == (t.server != ""):
		return entry, errors.New("which server? Give one of " + loginUsage)
	case t.server != "" && !isConfigured && !t.fromClient():
		t.from = agents.ProjectFileWith(t.server, ".", os.LookupEnv)
	}
	cfg.Replay = "" // the login is for the real server
	targets, err := t.targets(cmd, cfg, nil)
	if err != nil {
		return entry, err
	}
	target := check.WithoutExcluded(targets)[0]
	switch {
	case target.Skipped != "":
		return entry, fmt.Errorf("cannot use the server %q: %s", t.server, target.Skipped)
	case target.Entry.URL == "":
		return entry, fmt.Errorf("the server %q has no URL, so it takes no login", t.server)
	}
	return target.Entry, target.Err
}
