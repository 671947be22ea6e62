// Package testkit runs the real toolfault binary in tests, and gives them raw
// clients and a scriptable server to put on either side of it.
//
// A package that uses it declares
//
//	func TestMain(m *testing.M) { testkit.Main(m) }
package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

const module = "github.com/toolfault/toolfault"

// programs is shared by all tests of a process, since a link takes seconds.
var programs struct {
	dir    string
	builds sync.Map // package → func() (string, error)
}

// Main runs a package's tests, removes the programs that they built, and exits.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "toolfault-test-")
	if err != nil {
		fmt.Fprintln(os.Stderr, "testkit:", err)
		os.Exit(1)
	}
	programs.dir = dir
	code := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// Toolfault returns the path of the toolfault binary.
func Toolfault(t testing.TB) string {
	t.Helper()
	return Build(t, module+"/cmd/toolfault")
}

// Build builds the main package with this import path, once per test process,
// and returns the binary's path. Under the race detector the binary has it too,
// and a report fails the test whose Env it runs in.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	if programs.dir == "" {
		t.Fatal("testkit: call testkit.Main from this package's TestMain")
	}
	once, _ := programs.builds.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return build(pkg) }))
	binary, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

func build(pkg string) (string, error) {
	dir, err := os.MkdirTemp(programs.dir, "")
	if err != nil {
		return "", err
	}
	binary := filepath.Join(dir, path.Base(pkg))
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	args := []string{"build", "-buildvcs=false", "-ldflags=-w", "-o", binary}
	if raceEnabled() {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, pkg)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return binary, dependOnSources(pkg)
}

// dependOnSources lists the folders that pkg is built from. `go test` notes what
// a test opens, and would otherwise reuse a result after the program changed.
func dependOnSources(pkg string) error {
	out, err := exec.Command("go", "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", pkg).Output()
	if err != nil {
		return fmt.Errorf("listing the sources of %s: %w", pkg, err)
	}
	for dir := range strings.Lines(string(out)) {
		if _, err := os.ReadDir(strings.TrimSpace(dir)); err != nil {
			return err
		}
	}
	return nil
}

func raceEnabled() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
