package proc

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// OpenBrowser starts the program that BROWSER names, or the system's own, on an http or https link. It doesn't wait.
func OpenBrowser(link string) error {
	command := []string{"xdg-open"}
	switch chosen := os.Getenv("BROWSER"); {
	case strings.TrimSpace(chosen) != "":
		command = strings.Fields(chosen)
		if _, err := exec.LookPath(chosen); err == nil {
			command = []string{chosen}
		}
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	browser := exec.Command(command[0], append(command[1:], link)...)
	if err := browser.Start(); err != nil {
		return err
	}
	return browser.Process.Release()
}
