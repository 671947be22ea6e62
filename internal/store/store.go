// Package store knows where runs live, and finds the one that a user means.
package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/fileio"
)

const (
	projectFolder = ".toolfault"
	runsFolder    = "runs"
	// stepsFolder is a root of its own, so that a step of minimize is never taken for the latest run.
	stepsFolder = "minimize"

	idTime         = "20060102-150405-"
	idEndingLength = 4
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
		return "", runFolderError(err)
	}
	return root, nil
}

func runFolderError(cause error) error {
	return fmt.Errorf("cannot make a folder for runs: %w; pass --run-dir to use another", cause)
}

// ignoreRuns leaves alone a .gitignore that is there, since the user may have edited it.
func ignoreRuns(root string) error {
	path := filepath.Join(root, ".gitignore")
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(path, []byte("/.gitignore\n/"+runsFolder+"/\n/"+stepsFolder+"/\n"), 0o600)
}

// stateDirs lists the state directory for this environment, and then the one for
// the minimal environment in which agents launch their servers.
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
		return "", runFolderError(err)
	}
	for {
		dir := filepath.Join(parent, time.Now().UTC().Format(idTime)+strings.ToLower(rand.Text()[:idEndingLength]))
		if err := os.Mkdir(dir, 0o700); err == nil {
			return dir, nil
		} else if !errors.Is(err, fs.ErrExist) {
			return "", runFolderError(err)
		}
	}
}

// sameSecond reports whether two runs began in the same second, so that their ids give no order.
func sameSecond(a, b string) bool {
	a, b = filepath.Base(a), filepath.Base(b)
	return a[:min(len(a), len(idTime))] == b[:min(len(b), len(idTime))]
}

func isID(name string) bool {
	if len(name) != len(idTime)+idEndingLength {
		return false
	}
	_, err := time.Parse(idTime, name[:len(idTime)])
	return err == nil
}

// NewResultDir is NewDir in the root for configDir. Prune leaves the directory alone until hold is closed.
func NewResultDir(configDir string) (dir string, hold io.Closer, err error) {
	return newHeldDir(configDir, "")
}

// NewStepsDir is NewResultDir for the steps of minimize, which are not listed with the runs.
func NewStepsDir(configDir string) (dir string, hold io.Closer, err error) {
	return newHeldDir(configDir, stepsFolder)
}

func newHeldDir(configDir, folder string) (dir string, hold io.Closer, err error) {
	root, err := Root(configDir)
	if err != nil {
		return "", nil, err
	}
	if dir, err = NewDir(filepath.Join(root, folder)); err != nil {
		return "", nil, err
	}
	if hold, err = fileio.HoldDir(dir); err != nil {
		return "", nil, runFolderError(err)
	}
	return dir, hold, nil
}
