//go:build unix

package report

import (
	"fmt"
	"testing"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/trial"
)

func TestAReproducerIsRunAgainAsItWas(t *testing.T) {
	c := Commands{project: "/shop", settings: trial.Settings{
		Config: "/shop/my bug.yaml", Replay: "/runs/1", Launch: trial.Launch{Guards: []string{"retry", "verify"}, Command: []string{"agent", "", "{prompt}"}},
	}}
	if got, want := c.repro(), `toolfault repro 'my bug.yaml' --replay /runs/1 --guard retry,verify -- agent '' '{prompt}'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAFailureWithNoFaultHasNothingToMinimize(t *testing.T) {
	owner := experiment.Case{Spec: experiment.Spec{Task: "t", Name: "down"}}
	c := Commands{project: "/shop", result: &experiment.Result{Kind: experiment.Run}}
	got := c.Of(owner, experiment.Trial{Dir: "/shop/-r/trials/001-1", Seed: 7, Fails: true})
	const want = "[{run again toolfault run --failed ./-r --case t/down --seed 7 --trials 1} {ledger toolfault log ./-r/trials/001-1}]"
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
