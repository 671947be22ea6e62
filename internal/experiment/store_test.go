package experiment

import (
	"path/filepath"
	"testing"
)

func TestACopiedResultNamesItsNewPlace(t *testing.T) {
	r := Result{Dir: `C:\ci`, Guards: &GuardReport{Dir: `C:\ci\guards\all`}, Outage: &OutageError{Dir: `C:\ci\trials\002`}}
	r.moveTo("here")
	if r.Guards.Dir != filepath.Join("here", "guards", "all") || r.Outage.Dir != filepath.Join("here", "trials", "002") {
		t.Errorf("got %s and %s", r.Guards.Dir, r.Outage.Dir)
	}
}
