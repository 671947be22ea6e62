package cli

import (
	"encoding/json"
	"runtime"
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
	expectRun(t, "", 0, "Available Commands")
	expectRun(t, "versiom", exitUsage, "unknown command", "version")
}
