// Package runs knows where runs live, and finds the one that a user means.
package runs

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const (
	projectFolder = ".toolfault"
	runsFolder    = "runs"
)

// Root creates and returns toolfault's folder: .toolfault in configDir, or for
// "" the user's state directory.
func Root(configDir string) (string, error) {
	root := filepath.Join(configDir, projectFolder)
	if configDir == "" {
		dirs := stateDirs()
		if len(dirs) == 0 {
			return "", errors.New("there is no home directory to keep runs in; set HOME or pass --run-dir")
		}
		root = dirs[0]
	}
	root, err := filepath.Abs(root)
	if err == nil {
		err = os.MkdirAll(root, 0o700)
	}
	if err == nil && configDir != "" {
		err = ignoreRuns(root)
	}
	if err != nil {
		return "", cannotKeep(err)
	}
	return root, nil
}

func cannotKeep(cause error) error {
	return fmt.Errorf("cannot make a folder for runs: %w; pass --run-dir to use another", cause)
}

// ignoreRuns leaves alone a .gitignore that is there, since the user may have edited it.
func ignoreRuns(root string) error {
	path := filepath.Join(root, ".gitignore")
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(path, []byte("/.gitignore\n/"+runsFolder+"/\n"), 0o600)
}

// stateDirs lists the state directory under this environment, and then under
// the bare one with which agents launch their servers.
func stateDirs() []string {
	var dirs []string
	add := func(base string, rest ...string) {
		if filepath.IsAbs(base) {
			dirs = append(dirs, filepath.Join(base, filepath.Join(rest...), "toolfault"))
		}
	}
	add(os.Getenv("XDG_STATE_HOME"))
	home, _ := os.UserHomeDir() // "" where there is none
	if runtime.GOOS == "windows" {
		add(os.Getenv("LOCALAPPDATA"))
		add(home, "AppData", "Local")
	} else {
		add(home, ".local", "state")
	}
	return dirs
}

// NewDir creates an empty directory for a run under root. Its name is the run's
// id: the time in UTC and a random ending, such as 20260303-100000-k7qd.
func NewDir(root string) (string, error) {
	parent := filepath.Join(root, runsFolder)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", cannotKeep(err)
	}
	for {
		dir := filepath.Join(parent, time.Now().UTC().Format("20060102-150405-")+strings.ToLower(rand.Text()[:4]))
		if err := os.Mkdir(dir, 0o700); err == nil {
			return dir, nil
		} else if !errors.Is(err, fs.ErrExist) {
			return "", cannotKeep(err)
		}
	}
}
