package testkit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Env returns an environment for a program under test: a new, empty home, and
// none of the user's XDG, proxy or toolfault settings. Call it before starting
// the program, so that its race reports are read after it has been stopped.
func Env(t testing.TB) []string {
	t.Helper()
	home, reports := t.TempDir(), t.TempDir()
	t.Cleanup(func() {
		files, _ := filepath.Glob(filepath.Join(reports, "race.*"))
		for _, file := range files {
			report, _ := os.ReadFile(file)
			t.Errorf("a program under test has a data race:\n%s", report)
		}
	})
	scratch := []string{
		"HOME=" + home,
		"USERPROFILE=" + home,
		"APPDATA=" + filepath.Join(home, "AppData", "Roaming"),
		"LOCALAPPDATA=" + filepath.Join(home, "AppData", "Local"),
		// By default a race-checked program sleeps for a second as it exits.
		`GORACE=atexit_sleep_ms=0 log_path="` + filepath.Join(reports, "race") + `"`,
	}
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return strings.HasPrefix(name, "XDG_") || strings.HasPrefix(name, "TOOLFAULT_") || strings.HasSuffix(name, "_PROXY") ||
			slices.ContainsFunc(scratch, func(own string) bool { return strings.HasPrefix(own, name+"=") })
	})
	return append(inherited, scratch...)
}
