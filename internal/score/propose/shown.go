package propose

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/toolfault/toolfault/internal/fileio"
)

// SaveShown keeps the latest suggestions for a config in the user's cache, so
// that an id still means what the user read after runs have come or gone.
func SaveShown(configPath string, shown []Candidate) error {
	path, err := shownFile(configPath)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return fileio.WriteCompactJSON(path, shown)
}

// Shown returns what SaveShown kept, or nothing if that can't be read.
func Shown(configPath string) (shown []Candidate) {
	path, err := shownFile(configPath)
	if err != nil {
		return nil
	}
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &shown) != nil {
		return nil
	}
	return shown
}

func shownFile(configPath string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	absolute, err := filepath.Abs(configPath)
	digest := sha256.Sum256([]byte(absolute))
	return filepath.Join(cache, "toolfault", "suggested", fmt.Sprintf("%x.json", digest[:8])), err
}
