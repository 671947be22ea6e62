package store

import (
	"os"
	"path/filepath"
)

// LoginsVariable names another folder for logins.
const LoginsVariable = "TOOLFAULT_LOGIN_DIR"

// LoginsDir returns the folder for logins, which may not exist, or "" if there is no home directory.
// Unlike runs, logins don't follow XDG_STATE_HOME, which agents keep from the servers that they launch.
func LoginsDir() string {
	if dir := os.Getenv(LoginsVariable); dir != "" {
		absolute, _ := filepath.Abs(dir) // "" if there is no working directory
		return absolute
	}
	dirs := stateDirs()
	if len(dirs) == 0 {
		return ""
	}
	return filepath.Join(dirs[len(dirs)-1], "logins")
}
