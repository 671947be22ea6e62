package collect

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/toolfault/toolfault/internal/fileio"
)

const probeFileVersion = 1

type probeFile struct {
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

// SaveProbes keeps the values of a moment in a run's directory,
// in place of any earlier ones. The caller redacts them.
func SaveProbes(runDir string, moment Moment, values map[string]json.RawMessage) error {
	path := moment.pathIn(runDir)
	if err := fileio.WriteCompactJSON(path, probeFile{probeFileVersion, values}); err != nil {
		return fmt.Errorf("can't save the probes to %s: %w", path, err)
	}
	return nil
}

// LoadProbes returns what SaveProbes stored, or nil if there is nothing, as with a file of call records.
func LoadProbes(runDir string, moment Moment) (map[string]json.RawMessage, error) {
	path := moment.pathIn(runDir)
	content, err := fileio.ReadJSON[probeFile](path, "file of probes", probeFileVersion)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && content.V != probeFileVersion:
		return nil, fmt.Errorf("%s is damaged; remove it, and read the probes again", path)
	}
	return content.Probes, err
}
