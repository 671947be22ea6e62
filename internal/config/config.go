// Package config loads toolfault.yaml. It tolerates unambiguous slips, such as wrong case and stray
// spaces, and reports all other mistakes at once, with file and line.
package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/score/invariant"
)

const (
	version = 1
	// MaxMiB is the size limit of a config file.
	MaxMiB = 1
	// maxNamedEntries limits the number of servers and of probes, which are looked up by name.
	maxNamedEntries = 1000
	maxScenarios    = 10_000
)

// Config is the content of a config file.
type Config struct {
	// Dir is the base of the file's relative paths: its cwd key, or else its folder.
	Path, Dir string // absolute; both "" when there is no file
	// LLM is nil if the file has no llm block.
	LLM *LLM
	// Replay is not read from the file. A command sets it to replay one run in place of every server.
	Replay string
	Seed   *int64
	// Guards are those of every server. A command adds the ones that its flags name.
	Guards []string
	// Servers are in file order and as written. The Server method makes one ready for use.
	Servers   []Server
	Scenarios []faults.Scenario // the file's own, then those of its presets
	Redact    []string          // regular expressions, known to compile

	Probes     []Probe
	Invariants []invariant.Invariant // including inactive ones
	Tasks      []Task
	Agent      *Agent // nil when the file has none
	// Reader is nil for the built-in one.
	Reader *Reader
	// Reproduce is the finding that a reproducer looks for, or zero.
	Reproduce FindingQuery
	// Seen is how often that finding showed, or zero.
	Seen Seen

	// AgentBreak is nil unless the config was translated from that program's files.
	AgentBreak *AgentBreak
	// Warnings name the settings of the AgentBreak files that have no effect.
	Warnings Problems

	file           string                // the path as messages give it
	invariantFiles []string              // absolute
	serverLines    map[string]valueLines // by server name
	root           node                  // kept to find the lines of problems that are detected after loading
}

// Load reads the config file at path. With no path it reads toolfault.yaml or
// toolfault.yml in the working directory, and returns an empty Config if neither
// is there. Mistakes in the file come back as Problems.
func Load(path string) (*Config, error) {
	if path == "" {
		var err error
		if path, err = defaultPath(); err != nil {
			return nil, err
		} else if path == "" {
			return &Config{}, nil
		}
	}
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

func readFile(path string) ([]byte, error) { return fileio.Read(path, MaxMiB) }

func parseDocument(data []byte, r *report) node {
	text, err := fileio.DecodeText(data)
	if undecodable, ok := errors.AsType[*fileio.TextError](err); ok {
		r.add(undecodable.Line, "%s", undecodable.Reason)
		return node{shape: rejected, line: undecodable.Line, report: r}
	}
	return parseYAML(text, r).named("the file")
}

func defaultPath() (string, error) {
	found := ""
	for _, name := range []string{"toolfault.yaml", "toolfault.yml"} {
		// Lstat, so that a broken link is an error and not a run without faults.
		if _, err := os.Lstat(name); err != nil {
			continue
		}
		if found != "" {
			return "", fmt.Errorf("both %s and %s are here; remove one, or choose with --config", found, name)
		}
		found = name
	}
	return found, nil
}

func parse(path string, data []byte) (*Config, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("can't locate the config file %s: %w", path, err)
	}
	r := &report{file: path}
	c := &Config{Path: absolute, Dir: filepath.Dir(absolute), file: path}
	c.root = parseDocument(data, r)
	if !isNewer(c.root) {
		c.root.fields(c.sections()...)
	}
	if err := r.err(); err != nil {
		return nil, err
	}
	return c, nil
}

// sections lists the top-level keys. They are read in this order, whatever
// their order in the file, so a section may rely on those above it.
func (c *Config) sections() []field {
	scenarios := scenarioReader{into: &c.Scenarios, lines: map[string]int{}}
	return []field{
		{"version", "The version of this file's format", readVersion},
		{"cwd", "The folder that stands for this file's own: paths start there, and commands run there", c.readDir},
		{"seed", "The same seed and calls give the same faults", into(&c.Seed, node.integer)},
		{"servers", "MCP servers by name, chosen with --server", c.readServers},
		{"guards", "Guards for every server", into(&c.Guards, readGuards)},
		{"llm", "Where calls to a model go", c.readLLM},
		{"scenarios", "Which calls to break, when and how; the first that fires on a call wins", scenarios.readScenarios},
		{"preset", "A ready-made list of scenarios", scenarios.readPresets},
		{"presets", "Ready-made lists of scenarios", scenarios.readPresets},
		{"redact", "What else to keep out of the ledger", c.readRedact},
		{"probes", "By name: how to read the state of record, without faults", withSecrets(c.readProbes)},
		{"invariants", "What must be true of every run, or files that say so", withSecrets(c.readInvariants)},
		{"agent", "How to launch the agent", withSecrets(c.readAgent)},
		{"tasks", "What the agent is asked to do, and how to tell that it is done", withSecrets(c.readTasks)},
		{"reader", "A model that says what answers assert, in place of the built-in reader", withSecrets(c.readReader)},
		{"reproduce", "In a reproducer: the finding to look for", c.readReproduce},
	}
}

func (c *Config) readDir(n node) {
	c.Dir = c.resolvePath(new(serverReader).path(n), os.LookupEnv)
	if info, err := os.Stat(c.Dir); n.recorder == nil && (err != nil || !info.IsDir()) {
		n.fail("cwd: there is no folder %s; if this file was moved, set cwd to the folder where its paths start", c.Dir)
	}
}

func readVersion(n node) {
	n.accepts(schema{Type: types{"integer"}, Minimum: new(1.0), Maximum: new(float64(version))})
	n.count()
}

// isNewer reports whether the file has a later format version. Its other keys are then not read, since
// their errors would only mislead.
func isNewer(root node) bool {
	for _, e := range root.entries {
		if normalizeName(e.key.value) != "version" {
			continue
		}
		if v := e.value.named("version").count(); v > version {
			e.value.fail("the file has version %d, but this toolfault reads only version %d; upgrade toolfault", v, version)
			return true
		}
	}
	return false
}

func (c *Config) readRedact(n node) {
	if n.shape == list {
		c.readPatterns(n)
	} else if !n.shorthand(c.readPatterns) {
		n.fields(field{"patterns", "RE2 expressions", c.readPatterns})
	}
}

func (c *Config) readPatterns(n node) {
	for _, item := range n.list() {
		if item.word() == "" {
			continue
		}
		source := strings.TrimSuffix(item.value, "\n") // left by a block scalar
		switch pattern, err := regexp.Compile(source); {
		case err != nil:
			item.fail("redact: %v (patterns use RE2 syntax)", err)
		case pattern.MatchString(""):
			item.fail("redact: the pattern %q matches empty text; make it need at least one character", source)
		default:
			c.Redact = append(c.Redact, source)
		}
	}
}
