package trial

import (
	"os"
	"path/filepath"

	"github.com/toolfault/toolfault/internal/experiment"
)

// FirstSettings returns those of the first trial in a result's directory, or zero if it has none.
func FirstSettings(resultDir string) Settings {
	folder := filepath.Join(resultDir, experiment.TrialsFolder)
	entries, _ := os.ReadDir(folder) // a result may be kept without its trials
	for _, entry := range entries {
		if settings, _, err := ReadSettings(filepath.Join(folder, entry.Name())); err == nil {
			return settings
		}
	}
	return Settings{}
}
