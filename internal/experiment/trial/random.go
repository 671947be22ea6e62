package trial

import (
	"strings"

	"github.com/toolfault/toolfault/faults"
)

// IsRandom reports whether the trial's seed may have a part in what a fault does.
func IsRandom(f faults.Fault) bool {
	kind, waitVaries := f.Kind(), string(f.Get("min_ms")) != string(f.Get("max_ms"))
	return waitVaries || kind.Phase != faults.Before && !strings.HasSuffix(kind.Name, "_after_commit") && kind.Name != "latency"
}
