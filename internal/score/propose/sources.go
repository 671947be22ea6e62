package propose

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/invariant"
	"github.com/toolfault/toolfault/ledger"
)

// Sources say where candidates are drawn from.
type Sources struct {
	Config *config.Config
	// Operands name runs, results and files of call records, or else the recent ones are used. They may
	// also name OpenAPI files, SQL schemas and files of invariants.
	Operands []string
	// ListTools asks these servers of the config for their tools, and reports whether any answered.
	ListTools func(servers []string) (tools []evidence.Tool, anyAnswered bool)
	// Warn is told of each run and each part of a file that is left out.
	Warn func(string)
}

// Suggestions are the candidates that a config doesn't have yet.
type Suggestions struct {
	Runs []string `json:"runs"`
	// Files are those that stated rules.
	Files      []string    `json:"files,omitempty"`
	Candidates []Candidate `json:"candidates"`
	Dropped    []Dropped   `json:"dropped"`
	// Decided counts the candidates that are left out because the config has them.
	Decided int `json:"decided"`
}

// ErrNoAnswer means that the servers were the only source, and none answered.
var ErrNoAnswer = errors.New("there is no clean run, and no server answered")

// Suggest draws candidates from the clean runs, and from the servers whose tools those runs don't list.
func (s Sources) Suggest() (Suggestions, error) {
	cfg := s.Config
	from, runs, err := readFiles(cfg, s.Operands)
	if err != nil {
		return Suggestions{}, err
	}
	clean, err := namedCleanRuns(cfg, s.Warn, runs)
	if err != nil {
		return Suggestions{}, err
	}
	if len(runs) == 0 {
		clean = recentCleanRuns(cfg, s.Warn)
	}
	tools, err := s.tools(clean, len(runs) > 0)
	if err != nil && from.paths == nil {
		return Suggestions{}, err
	}
	kept, dropped, unmatched := suggest(tools, clean, from, cfg.ProbeNames())
	for _, file := range from.schemas {
		s.warnOf(file.Path+": not read", file.Unread)
	}
	s.warnOf("no tool was found for", unmatched)
	found := Suggestions{Runs: []string{}, Candidates: append([]Candidate{}, Undecided(kept, cfg.Invariants)...), Dropped: []Dropped{}}
	found.Files = from.paths
	found.Decided = len(kept) - len(found.Candidates)
	for _, run := range clean {
		found.Runs = append(found.Runs, run.Name)
	}
	for _, d := range dropped {
		if !slices.ContainsFunc(cfg.Invariants, func(i invariant.Invariant) bool { return i.ID == d.ID }) {
			found.Dropped = append(found.Dropped, d)
		}
	}
	return found, nil
}

func (s Sources) warnOf(what string, items []string) {
	const maxListed = 5
	if len(items) > maxListed {
		items = append(items[:maxListed:maxListed], fmt.Sprintf("and %d more", len(items)-maxListed))
	}
	if len(items) > 0 {
		s.Warn(what + ": " + strings.Join(items, "; "))
	}
}

func (s Sources) tools(clean []Run, areNamed bool) (tools []evidence.Tool, err error) {
	cfg := s.Config
	for _, run := range clean {
		tools = append(tools, run.History.Tools...)
	}
	unlisted := slices.DeleteFunc(slices.Clone(cfg.Offered()), func(server string) bool {
		return slices.ContainsFunc(tools, func(t evidence.Tool) bool { return t.Server == server })
	})
	if areNamed {
		unlisted = slices.DeleteFunc(unlisted, func(server string) bool { return !anyCalls(clean, server) })
	}
	listed, anyAnswered := s.ListTools(unlisted)
	if clean == nil && len(unlisted) == 0 {
		return nil, errors.New("there is no clean run and no server to draw on; run your agent with no faults, name a run, or write a config with 'toolfault init'")
	}
	if clean == nil && !anyAnswered {
		return nil, ErrNoAnswer
	}
	// A secondary's writes count toward the rules for the tool that the agent called.
	return slices.DeleteFunc(append(tools, listed...), func(t evidence.Tool) bool {
		return cfg.HasServer(t.Server) && !slices.Contains(cfg.Offered(), t.Server)
	}), nil
}

func anyCalls(clean []Run, server string) bool {
	return slices.ContainsFunc(clean, func(run Run) bool {
		return slices.ContainsFunc(run.History.Records, func(r ledger.Record) bool { return r.Server == server })
	})
}

// FindCandidate returns the candidate with this id. Its error suggests a similar one.
func FindCandidate(offered []Candidate, id string) (Candidate, error) {
	var ids, withPrefix []string
	for _, c := range offered {
		if c.ID == id {
			return c, nil
		}
		ids = append(ids, c.ID)
		if strings.HasPrefix(c.ID, id) {
			withPrefix = append(withPrefix, c.ID)
		}
	}
	if withPrefix != nil {
		ids = withPrefix
	}
	return Candidate{}, fmt.Errorf("no candidate has the id %q%s; 'toolfault invariants suggest' lists them", id, names.DidYouMean(id, ids))
}
