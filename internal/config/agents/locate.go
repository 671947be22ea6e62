package agents

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// Locate returns the absolute path of the config that a command line means: file, else that client's
// (the project's before the user's), else the only one in the project at dir. A user-wide config is
// chosen only if it is asked for.
func Locate(file, clientName, dir string, lookupEnv func(string) (string, bool)) (string, error) {
	dir, err := filepath.Abs(dir)
	switch {
	case err != nil:
		return "", err
	case file != "" && clientName != "":
		return "", errors.New("give a FILE or --client, not both")
	case clientName != "":
		return locateClient(clientName, dir, lookupEnv)
	case file != "":
		path := resolve(dir, file)
		if _, err := os.Stat(path); err != nil && slices.Contains(Names(), file) {
			return "", fmt.Errorf("there is no file %s; for that agent's config, use --client %s", path, file)
		}
		return path, nil
	}
	var inProject []string
	var found []Found
	for _, c := range clients() {
		project, user := c.configPaths(dir, lookupEnv)
		for _, path := range slices.Concat(project, user) {
			if !mayListServers(path) {
				continue
			}
			if slices.Contains(project, path) {
				inProject = append(inProject, path)
			}
			found = append(found, Found{c.name, path})
		}
	}
	switch {
	case len(inProject) == 1:
		return inProject[0], nil
	case len(found) == 0:
		return "", fmt.Errorf("found no agent's MCP config in %s or in your home folder; give its FILE", dir)
	}
	return "", &ChoiceError{found}
}

// Found is a config in one of a client's usual places.
type Found struct{ Client, Path string }

// A ChoiceError lists the configs among which Locate would not choose.
type ChoiceError struct{ Configs []Found }

func (e *ChoiceError) Error() string { return "which config? " + formatChoices(e.Configs) }

func formatChoices(configs []Found) string {
	var text strings.Builder
	text.WriteString("Give one of these as FILE, or its agent as --client NAME:")
	for _, c := range configs {
		fmt.Fprintf(&text, "\n  %-15s %s", c.Client, c.Path)
	}
	return text.String()
}

// Registered returns the config that runs the shim, if exactly one does.
func (e *ChoiceError) Registered() (path string, err error) {
	switch registered := slices.DeleteFunc(slices.Clone(e.Configs), func(c Found) bool { return !runsShim(c.Path) }); len(registered) {
	case 0:
		return "", errors.New("found the shim in no config. " + formatChoices(e.Configs))
	case 1:
		return registered[0].Path, nil
	default:
		return "", fmt.Errorf("%d configs have the shim. %s", len(registered), formatChoices(registered))
	}
}

func runsShim(path string) bool {
	f, err := read(path)
	return err == nil && slices.ContainsFunc(f.entries(), func(e entry) bool {
		_, _, wrapped := e.shim()
		return wrapped
	})
}

// ProjectFileWith returns the first config of the project at dir that lists server, or "".
func ProjectFileWith(server, dir string, lookupEnv func(string) (string, bool)) string {
	for _, c := range clients() {
		project, _ := c.configPaths(dir, lookupEnv)
		for _, path := range project {
			if f, err := read(path); err == nil && slices.ContainsFunc(f.entries(), func(e entry) bool { return e.server == server }) {
				return path
			}
		}
	}
	return ""
}

func locateClient(typed, dir string, lookupEnv func(string) (string, bool)) (string, error) {
	plain := strings.NewReplacer(" ", "", "-", "", "_", "").Replace
	for _, c := range clients() {
		if !strings.EqualFold(plain(typed), plain(c.name)) && !strings.EqualFold(plain(typed), plain(c.title)) {
			continue
		}
		project, user := c.configPaths(dir, lookupEnv)
		places := slices.Concat(project, user)
		if i := slices.IndexFunc(places, mayListServers); i >= 0 {
			return places[i], nil
		}
		return "", fmt.Errorf("found no config of %s with MCP servers; give its FILE. Looked for:\n  %s", c.title, strings.Join(places, "\n  "))
	}
	return "", fmt.Errorf("unknown client %q%s", typed, cmp.Or(names.DidYouMean(typed, Names()), "; expected one of "+strings.Join(Names(), ", ")))
}

// mayListServers is false for a settings file with no server in it. It is true for a file that doesn't
// parse, so that the user sees the error.
func mayListServers(path string) bool {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return false
	}
	f, err := read(path)
	if err != nil {
		return !errors.Is(err, errNoServers)
	}
	return len(f.entries()) > 0
}

func (c client) configPaths(dir string, lookupEnv func(string) (string, bool)) (project, user []string) {
	for _, place := range c.user {
		base, rest, _ := strings.Cut(place, "/")
		for _, folder := range baseFolders(base, runtime.GOOS, dir, lookupEnv) {
			user = append(user, filepath.Join(folder, rest))
		}
	}
	for _, place := range c.project {
		// In the home folder, what looks like a project's config is the user's.
		if path := filepath.Join(dir, place); !slices.Contains(user, path) {
			project = append(project, path)
		}
	}
	return project, user
}

// baseFolders returns none where a base doesn't apply. A client's own variable may be relative to dir.
func baseFolders(base, goos, dir string, lookupEnv func(string) (string, bool)) []string {
	getenv := func(name string) string { value, _ := lookupEnv(name); return value }
	path := func(name string) string {
		if getenv(name) == "" {
			return ""
		}
		return resolve(dir, getenv(name))
	}
	home := homeFolder(lookupEnv)
	var folder string
	switch {
	case base == "home":
		folder = home
	case base == "claude":
		folder = cmp.Or(path("CLAUDE_CONFIG_DIR"), home)
	case base == "codex":
		folder = cmp.Or(path("CODEX_HOME"), filepath.Join(home, ".codex"))
	case base == "gemini":
		folder = cmp.Or(path("GEMINI_CLI_HOME"), home)
	case base == "goose":
		folder = path("GOOSE_PATH_ROOT")
	case base == "goose-xdg" && getenv("GOOSE_PATH_ROOT") == "", base == "goose-app" && getenv("GOOSE_PATH_ROOT") == "":
		return baseFolders(strings.TrimPrefix(base, "goose-"), goos, dir, lookupEnv)
	case base == "opencode-dir":
		folder = path("OPENCODE_CONFIG_DIR")
	case base == "opencode-file":
		folder = path("OPENCODE_CONFIG")
	case base == "msix" && goos == "windows":
		packages, _ := filepath.Glob(filepath.Join(getenv("LOCALAPPDATA"), "Packages", "Claude_*"))
		return packages
	case (base == "app" || base == "devin") && goos == "windows":
		folder = getenv("APPDATA")
	case base == "app" && goos == "darwin":
		folder = filepath.Join(home, "Library", "Application Support")
	case base == "app", base == "xdg", base == "devin":
		folder = cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	}
	if !filepath.IsAbs(folder) {
		return nil
	}
	return []string{folder}
}

func homeFolder(lookupEnv func(string) (string, bool)) string {
	name := "HOME"
	if runtime.GOOS == "windows" {
		name = "USERPROFILE"
	}
	home, _ := lookupEnv(name)
	return home
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
