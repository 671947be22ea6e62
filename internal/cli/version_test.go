package cli

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"
)

func TestVersionCommand(t *testing.T) {
	var info struct{ Version, Go, OS, Arch string }
	if err := json.Unmarshal([]byte(expectRun(t, "version --json", 0)), &info); err != nil || info.Version == "" || info.OS != runtime.GOOS {
		t.Fatalf("got %+v, %v", info, err)
	}
	for _, line := range []string{"version", "--version"} {
		expectRun(t, line, 0, "toolfault "+info.Version+" (", runtime.Version(), info.OS+"/"+info.Arch)
	}
	expectRun(t, "versiom", exitUsage, "unknown command", "version")
}

func TestHelpGroupsEveryCommand(t *testing.T) {
	if help := expectRun(t, "", 0, "Get started:\n  demo", "Test an agent:\n  explore"); strings.Contains(help, "Commands:") {
		t.Errorf("a command has no group:\n%s", help)
	}
}
