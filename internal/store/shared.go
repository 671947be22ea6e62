package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/proc"
)

const (
	// agentsFolder lies among the runs, and holds for each agent process the id of its run.
	agentsFolder = ".agents"
	// lastProjectFile, in the state directory, names the root that a shared run last began in.
	lastProjectFile = "last-project"
)

// SharedDir returns the directory of the run that belongs to an agent process,
// and creates it for the first shim that asks.
func SharedDir(root, agent string) (dir string, err error) {
	agents := filepath.Join(root, runsFolder, agentsFolder)
	if err := os.MkdirAll(agents, 0o700); err != nil {
		return "", runFolderError(err)
	}
	lock, err := fileio.LockFile(filepath.Join(agents, "lock"))
	if err != nil {
		return "", runFolderError(err)
	}
	defer lock.Close()
	marker := filepath.Join(agents, agent)
	if id, _ := os.ReadFile(marker); len(id) > 0 {
		dir = filepath.Join(root, runsFolder, filepath.Base(string(id)))
		if _, err := os.Stat(dir); err == nil {
			return dir, nil
		}
	}
	if dir, err = NewDir(root); err != nil {
		return "", err
	}
	rememberProject(root)
	return dir, os.WriteFile(marker, []byte(filepath.Base(dir)), 0o600)
}

// rememberProject lets `toolfault log` find a registered shim's run from any
// folder. It is a convenience, so a failure stops nothing.
func rememberProject(root string) {
	if dirs := stateDirs(); filepath.Base(root) == projectFolder && len(dirs) > 0 && os.MkdirAll(dirs[0], 0o700) == nil {
		_ = os.WriteFile(filepath.Join(dirs[0], lastProjectFile), []byte(root), 0o600)
	}
}

func lastProjects() (roots []string) {
	for _, dir := range stateDirs() {
		if root, err := os.ReadFile(filepath.Join(dir, lastProjectFile)); err == nil && filepath.IsAbs(string(root)) {
			roots = append(roots, string(root))
		}
	}
	return roots
}

// runsOfLiveAgents returns the runs in folder whose agents are running, and so may
// launch another shim for their next call.
func runsOfLiveAgents(folder string) (dirs []string) {
	for marker, live := range agentMarkers(folder) {
		if !live {
			continue
		}
		if id, _ := os.ReadFile(marker); len(id) > 0 {
			dirs = append(dirs, filepath.Join(folder, string(id)))
		}
	}
	return dirs
}

// forgetEndedAgents needs no lock, since no shim asks for the marker of an agent that has ended.
func forgetEndedAgents(folder string) (err error) {
	for marker, live := range agentMarkers(folder) {
		if live {
			continue
		}
		if failure := os.Remove(marker); !errors.Is(failure, fs.ErrNotExist) {
			err = cmp.Or(err, failure)
		}
	}
	return err
}

// agentMarkers tells for each marker's path whether its agent is running.
func agentMarkers(folder string) map[string]bool {
	agents, markers := filepath.Join(folder, agentsFolder), map[string]bool{}
	if info, err := os.Lstat(agents); err != nil || info.Mode().Type() != fs.ModeDir {
		return nil
	}
	entries, _ := os.ReadDir(agents)
	for _, entry := range entries {
		number, _, found := strings.Cut(entry.Name(), "-")
		if pid, err := strconv.Atoi(number); err == nil && found && entry.Type().IsRegular() {
			markers[filepath.Join(agents, entry.Name())] = proc.Name(pid) == entry.Name()
		}
	}
	return markers
}
