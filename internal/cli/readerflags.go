package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/proxy/auth"
)

// readerFlags choose a model to read answers, on every command that makes a verdict.
type readerFlags struct {
	url, model, command string
	timeout             time.Duration
}

func (f *readerFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.url, "reader-url", "", "have a model at this OpenAI- or Anthropic-compatible `URL` read answers (key: $TOOLFAULT_READER_KEY)")
	flags.StringVar(&f.model, "reader-model", "", "the `NAME` of that model")
	flags.StringVar(&f.command, "reader-command", "", "have this `COMMAND` read answers: it gets a prompt on stdin, and prints the reply")
	flags.DurationVar(&f.timeout, "reader-timeout", 0, "time for each reading (default: the config's reader.timeout, or 2m)")
}

// apply puts the flags on top of the config's reader.
func (f *readerFlags) apply(cfg *config.Config) (err error) {
	if cfg.Reader == nil && *f == (readerFlags{}) {
		return nil
	}
	r := *cmp.Or(cfg.Reader, &config.Reader{Timeout: config.DefaultReaderTimeout})
	r.Model, r.Timeout = cmp.Or(f.model, r.Model), cmp.Or(f.timeout, r.Timeout)
	switch {
	case f.command != "" && (f.url != "" || f.model != ""):
		return errors.New("give either --reader-command, or --reader-url and --reader-model")
	case f.command != "":
		r = config.Reader{Timeout: r.Timeout}
		if r.Command, err = config.SplitCommand(f.command); err != nil {
			return fmt.Errorf("--reader-command: %w", err)
		}
	case f.url != "" && f.url != r.URL:
		// The config's key is for the config's address.
		r = config.Reader{URL: f.url, Model: r.Model, Timeout: r.Timeout}
	}
	if err := r.Expand(); err != nil {
		return err
	}
	switch err := auth.CheckURL(r.URL); {
	case r.Timeout <= 0:
		return errors.New("--reader-timeout must be above zero")
	case r.Command != nil && r.Model == "":
	case r.URL == "" || r.Model == "":
		return errors.New("a reader needs both --reader-url and --reader-model, or else --reader-command")
	case err != nil:
		return fmt.Errorf("the reader's URL %w", err)
	}
	cfg.Reader = &r
	return nil
}
