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

func pathOf(runDir, moment string) (string, error) {
	if moment != "before" && moment != "state" {
		return "", fmt.Errorf(`probes are read at "before" or "state", not at %q`, moment)
	}
	return filepath.Join(runDir, "probes-"+moment+".json"), nil
}

// Save keeps the values of a moment, "before" or "state", in a run's directory,
// in place of any earlier ones. The caller redacts them.
func Save(runDir, moment string, values map[string]json.RawMessage) error {
	path, err := pathOf(runDir, moment)
	if err != nil {
		return err
	}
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
func Load(runDir, moment string) (map[string]json.RawMessage, error) {
	path, err := pathOf(runDir, moment)
	if err != nil {
		return nil, err
	}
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
