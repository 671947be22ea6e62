package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

func command(spec Spec) (*exec.Cmd, error) {
	if len(spec.Command) == 0 || spec.Command[0] == "" {
		return nil, errors.New("the command is empty; give the program that starts the server")
	}
	name := spec.Command[0]
	if spec.Dir != "" {
		if info, err := os.Stat(spec.Dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("cannot start %q: there is no directory %s to run it in; create it, or name another", name, spec.Dir)
		}
	}
	cmd := &exec.Cmd{Args: spec.Command, Dir: spec.Dir}
	cmd.Env = append(cmd.Environ(), spec.Env...)
	var err error
	if cmd.Path, err = find(name, spec.Dir, searchPath(cmd.Env)); err != nil {
		return nil, fmt.Errorf("cannot start %q: %w", name, err)
	}
	return cmd, nil
}

func searchPath(env []string) (path string) {
	for _, entry := range env {
		key, value, _ := strings.Cut(entry, "=")
		if key == "PATH" || runtime.GOOS == "windows" && strings.EqualFold(key, "PATH") {
			path = value
		}
	}
	return path
}

// find returns the absolute path of a program. It leaves the test of each
// candidate to exec.LookPath, which knows PATHEXT.
func find(name, dir, path string) (string, error) {
	hint := "check the name and install it, or give its full path"
	if strings.Contains(name, " ") {
		hint = "if it holds arguments, give each one separately"
	}
	folders, notFound := filepath.SplitList(path), fmt.Errorf("command not found in PATH; %s", hint)
	if filepath.Base(name) != name {
		folders, notFound = []string{""}, fmt.Errorf("command not found: there is no file %s; %s", absolute(dir, name), hint)
	}
	for _, folder := range folders {
		candidate := absolute(dir, filepath.Join(folder, name))
		if found, err := exec.LookPath(candidate); err == nil {
			return found, nil
		}
		switch info, err := os.Stat(candidate); {
		case err != nil:
		case !info.IsDir():
			notFound = fmt.Errorf("%s is not executable; make it so (chmod +x), or put its interpreter in front, such as node or python", candidate)
		case len(folders) == 1:
			notFound = fmt.Errorf("%s is a directory; name the program to run", candidate)
		}
	}
	return "", notFound
}

func absolute(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// startError explains the failures that remain once the program has been found.
func startError(name string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot start %q: its interpreter is missing; check its #! line, and that the line doesn't end in CRLF", name)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("cannot start %q: it is not a program for this machine; if it is a script, give it a #! line or put its interpreter in front", name)
	}
	return fmt.Errorf("cannot start %q: %w", name, err)
}
