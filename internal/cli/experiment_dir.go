package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/store"
)

// ensureDir gives the experiment a directory. Trials need theirs fresh, so one
// that holds an earlier experiment is refused.
func (e *experimentCommand) ensureDir() (err error) {
	switch {
	case e.runner.Dir != "":
		return nil
	case e.runDir == "":
		if e.runner.Dir, e.hold, err = store.NewResultDir(e.config.Dir); err != nil {
			return noVerdict(err)
		}
		return nil
	}
	if _, err := os.Stat(filepath.Join(e.runDir, experiment.TrialsFolder)); err == nil {
		return fmt.Errorf("%s already holds trials; remove it, or choose another --run-dir", e.runDir)
	}
	if info, err := os.Stat(filepath.Join(e.runDir, experiment.ResultFile)); err == nil && info.Size() > 0 {
		return fmt.Errorf("%s already holds a result; remove it, or choose another --run-dir", e.runDir)
	}
	if e.runner.Dir, err = filepath.Abs(e.runDir); err == nil {
		err = os.MkdirAll(e.runner.Dir, 0o700)
	}
	return err
}

func (e *experimentCommand) release() {
	if e.hold != nil {
		_ = e.hold.Close() // nothing was written through it
	}
}
