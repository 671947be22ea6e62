package agents

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/toolfault/toolfault/internal/fileio"
)

// ShimProgram returns the path by which an agent is to launch this binary. It prefers the one
// on the PATH, which survives an upgrade if a package manager links it to a versioned folder.
func ShimProgram() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("can't tell where toolfault is: %w", err)
	}
	if onPath, err := exec.LookPath("toolfault"); err == nil && filepath.IsAbs(onPath) && fileio.SameFile(onPath, self) {
		return onPath, nil
	}
	if builtByGoRun(self) {
		return "", errors.New("this toolfault is a temporary file of 'go run', which an agent could not launch later; " +
			"install it with 'go install ./cmd/toolfault', and run that")
	}
	return self, nil
}

// builtByGoRun reports whether path is in the go command's work folder or its cache of executables.
func builtByGoRun(path string) bool {
	const cacheSuffix, hashLength = "-d", 64
	folder := filepath.Base(filepath.Dir(path))
	inWorkFolder := folder == "exe" && strings.Contains(path, "go-build")
	inCache := len(folder) == hashLength+len(cacheSuffix) && strings.HasSuffix(folder, cacheSuffix)
	return inWorkFolder || inCache
}
