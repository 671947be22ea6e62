package probe

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const version = 1

type saved struct {
	V      int                        `json:"v"`
	Probes map[string]json.RawMessage `json:"probes"`
}

// A Moment is when probes are read. Its text is the name that checks know it by.
type Moment string

// The moments.
const (
	Before Moment = "before"
	After  Moment = "state"
)

func (m Moment) pathIn(runDir string) string {
	return filepath.Join(runDir, "probes-"+string(m)+".json")
}

// Save keeps the values of a moment in a run's directory,
// in place of any earlier ones. The caller redacts them.
func Save(runDir string, moment Moment, values map[string]json.RawMessage) error {
	path := moment.pathIn(runDir)
	if err := writeWhole(path, saved{version, values}); err != nil {
		return fmt.Errorf("can't save the probes to %s: %w", path, err)
	}
	return nil
}

// writeWhole lets no reader see half a file.
func writeWhole(path string, content saved) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".probes-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	encoder := json.NewEncoder(f)
	encoder.SetEscapeHTML(false)
	if err := errors.Join(encoder.Encode(content), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// Load returns what Save kept, or nil if it kept nothing.
func Load(runDir string, moment Moment) (map[string]json.RawMessage, error) {
	path := moment.pathIn(runDir)
	if info, err := os.Stat(runDir); err == nil && !info.IsDir() {
		return nil, nil // a file of call records
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("can't read the saved probes: %w", err)
	}
	var content saved
	switch err := json.Unmarshal(data, &content); {
	case content.V > version:
		return nil, fmt.Errorf("%s has version %d, but this toolfault reads only version %d; upgrade toolfault", path, content.V, version)
	case err != nil || content.V != version:
		return nil, fmt.Errorf("%s is damaged; remove it, and read the probes again", path)
	}
	return content.Probes, nil
}
