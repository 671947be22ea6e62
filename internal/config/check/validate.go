package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/config"
)

// A Validation is the result of checking a config. It is Valid if there is no
// problem, and each server that was asked has answered.
type Validation struct {
	File      string          `json:"file"`
	Valid     bool            `json:"valid"`
	Problems  config.Problems `json:"problems"`
	Warnings  config.Problems `json:"warnings"`
	Servers   []ServerStatus  `json:"servers,omitempty"`
	Model     *ServerStatus   `json:"model,omitempty"`
	Scenarios []string        `json:"scenarios,omitempty"`
}

// A ServerStatus is the outcome of checking one server, or the model.
type ServerStatus struct {
	Name string `json:"name"`
	// Tools is nil for a server that wasn't asked, or didn't answer.
	Tools *int   `json:"tools,omitempty"`
	Error string `json:"error,omitempty"`
	// Unchecked says why the file may name tools of it that don't exist.
	Unchecked string `json:"unchecked,omitempty"`
	// Log is the end of its stderr, after a failure.
	Log string `json:"-"`
}

// Options say how far Validate goes.
type Options struct {
	// Connect has the servers and the model asked. Otherwise only files and variables are read.
	Connect bool
	// Only, if set, names the one server to ask, beside its secondary.
	Only string
	// Named, if set, returns the servers that the user named. Each takes the place
	// of the config's server of the same name. It is called only with Connect.
	Named func() ([]Target, error)
}

// Invalid returns the validation of a file that could not be loaded. There must be at least one problem.
func Invalid(problems config.Problems) Validation {
	return Validation{File: problems[0].File, Problems: problems, Warnings: config.Problems{}}
}

// Validate checks a loaded config. The error is for a check that could not be made at all.
func (c Checker) Validate(ctx context.Context, cfg *config.Config, opts Options) (Validation, error) {
	v := Validation{File: cfg.File(), Problems: config.Problems{}, Warnings: append(config.Problems{}, cfg.Warnings...)}
	v.checkRegistry(cfg)
	for _, s := range cfg.Scenarios {
		v.Scenarios = append(v.Scenarios, s.Name)
	}
	if err := c.checkModel(ctx, &v, cfg, opts.Connect); err != nil {
		return v, err
	}
	if opts.Connect && (opts.Named != nil || !needsNoServer(cfg)) {
		if err := c.checkServers(ctx, &v, cfg, opts); err != nil {
			return v, err
		}
	} else {
		for _, s := range cfg.Servers {
			v.Servers = append(v.Servers, ServerStatus{Name: s.Name})
			v.Warnings = append(v.Warnings, EnvironmentProblems(cfg, s.Name)...)
		}
	}
	slices.SortStableFunc(v.Problems, func(a, b config.Problem) int { return a.Line - b.Line })
	modelFailed := v.Model != nil && v.Model.Error != ""
	serverFailed := slices.ContainsFunc(v.Servers, func(s ServerStatus) bool { return s.Error != "" })
	v.Valid = len(v.Problems) == 0 && !modelFailed && !serverFailed
	return v, nil
}

// needsNoServer reports whether the config is complete without a real server: it is
// only for a model, or it is an AgentBreak project that has nothing but mocks.
func needsNoServer(cfg *config.Config) bool {
	if len(cfg.Servers) == 0 {
		return cfg.AgentBreak != nil || proxiesModel(cfg)
	}
	return servesRegistry(cfg)
}

// EnvironmentProblems reports the variables that a server lacks here. They may well be set where the agent runs.
func EnvironmentProblems(cfg *config.Config, name string) config.Problems {
	entry, err := cfg.Server(name, os.LookupEnv)
	if problems, ok := errors.AsType[config.Problems](err); ok {
		return problems
	}
	if _, _, err := entry.Auth.Authorizer(os.Getenv); err != nil {
		return config.Problems{cfg.ServerProblem(name, fmt.Sprintf("server %q: %v", name, err), "auth")}
	}
	return nil
}

// checkServers connects to the servers, and reports the names in the config that none of them offers.
func (c Checker) checkServers(ctx context.Context, v *Validation, cfg *config.Config, opts Options) (err error) {
	var targets []Target
	if opts.Named != nil {
		if targets, err = opts.Named(); err != nil {
			return err
		}
	} else if len(cfg.Servers) == 0 {
		return fmt.Errorf("%s has no servers to connect to; name them with --from FILE, --client NAME, --url URL or -- COMMAND", cfg.File())
	}
	named := len(targets)
	for _, s := range cfg.Servers {
		if slices.ContainsFunc(targets, func(t Target) bool { return t.Entry.Name == s.Name }) {
			continue
		}
		t := c.Configured(cfg, s.Name)[0]
		t.Excluded = opts.Only != "" && opts.Only != s.Name && !isSecondaryOf(cfg, s.Name, opts.Only)
		if unset := EnvironmentProblems(cfg, s.Name); t.Err != nil && !t.Excluded && unset != nil {
			v.Problems = append(v.Problems, unset...)
			t.Skipped = "its variables need setting"
		}
		targets = append(targets, t)
	}
	c.Reach(ctx, targets)

	var realServers []config.RealServer
	for i, t := range targets {
		status := statusOf(t)
		server := config.RealServer{Name: status.Name}
		// Like a secondary, a disabled server can serve only the scenarios that name it.
		server.Secondary = i >= named && !slices.Contains(cfg.Offered(), server.Name) || strings.Contains(t.Skipped, "disabled")
		if status.Unchecked == "" {
			server.Offer = t.Offer
		}
		v.Servers, realServers = append(v.Servers, status), append(realServers, server)
	}
	if !slices.ContainsFunc(targets, func(t Target) bool { return t.Offer != nil || t.Err != nil }) {
		for i := range v.Servers {
			v.Servers[i].Error = v.Servers[i].Unchecked // with nothing tested, nothing has passed
		}
	}
	v.Problems = append(v.Problems, cfg.Misfits(realServers)...)
	return nil
}

func isSecondaryOf(cfg *config.Config, secondary, primary string) bool {
	return slices.ContainsFunc(cfg.Servers, func(s config.Server) bool {
		return s.Name == primary && s.Fallback != nil && s.Fallback.Server == secondary
	})
}

func statusOf(t Target) ServerStatus {
	status := ServerStatus{Name: t.Entry.Name, Log: t.Log}
	switch {
	case t.Excluded:
		status.Unchecked = "--server names another"
	case t.Skipped != "":
		status.Unchecked = t.Skipped
	case t.Err != nil:
		status.Error = t.Err.Error()
	default:
		status.Tools, status.Unchecked = new(len(t.Offer.Tools)), strings.Join(t.Offer.Warnings, "; ")
	}
	return status
}
