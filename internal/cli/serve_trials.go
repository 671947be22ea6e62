package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/internal/agentbreak"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/proxy/gateway"
	"github.com/toolfault/toolfault/internal/score/finding"
)

const (
	trialsRoute = "/_toolfault/trials"
	// maxOpenTrials bounds the trials under way, each with its servers, and maxEndedTrials those whose verdict is kept.
	maxOpenTrials, maxEndedTrials = 256, 4096
)

// A trialsAPI lets a test begin a trial, run its agent itself, and get the verdict.
type trialsAPI struct {
	*http.ServeMux
	host trial.Host
	// dir holds the trials, and address is where serve's own /mcp and /v1 lead.
	dir     string
	address *gateway.Switch
	// serving ends when serve does, and the open trials with it.
	serving context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu     sync.Mutex
	open   int
	trials map[string]*hostedTrial
	ended  []string
}

type hostedTrial struct {
	hasFaults bool
	abandon   context.CancelFunc
	// done closes when result and err are set.
	done   chan struct{}
	result experiment.Trial
	err    error
	// guest is nil from then on, so that its calls are not kept in memory. trialsAPI.mu guards it.
	guest *trial.Guest
}

// begunTrial is the reply to a trialRequest.
type begunTrial struct {
	ID      string   `json:"id"`
	URL     string   `json:"url"`
	MCPURL  string   `json:"mcp_url"`
	OpenAI  string   `json:"openai_base_url,omitempty"`
	Claude  string   `json:"anthropic_base_url,omitempty"`
	Dir     string   `json:"dir"`
	Seed    int64    `json:"seed"`
	Prompt  string   `json:"prompt"`
	Prompts []string `json:"turns"`
}

// trialVerdict is a trial as a result has it, with the gate's answer for it alone.
type trialVerdict struct {
	Passed  bool               `json:"passed"`
	Outcome experiment.Outcome `json:"outcome"`
	experiment.Trial
}

func newTrialsAPI(ctx context.Context, host trial.Host, runDir string, address *gateway.Switch) *trialsAPI {
	a := &trialsAPI{ServeMux: http.NewServeMux(), host: host, dir: filepath.Join(runDir, experiment.TrialsFolder), address: address, trials: map[string]*hostedTrial{}}
	a.serving, a.stop = context.WithCancel(ctx)
	a.HandleFunc("POST "+trialsRoute, a.begin)
	a.HandleFunc("POST "+trialsRoute+"/{$}", a.begin)
	a.HandleFunc("POST "+trialsRoute+"/{id}/turns", a.withTrial(a.addTurn))
	a.HandleFunc("POST "+trialsRoute+"/{id}/verdict", a.withTrial(a.end))
	a.HandleFunc("DELETE "+trialsRoute+"/{id}", a.withTrial(abandonTrial))
	for _, endpoint := range []string{"mcp", "mcp/", "v1/"} {
		a.HandleFunc(trialsRoute+"/{id}/"+endpoint, a.withTrial(a.relay))
	}
	a.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		agentbreak.WriteError(w, http.StatusNotFound, "no such route; POST to "+trialsRoute+", then to the trial's url with /turns or /verdict, or DELETE that url")
	})
	return a
}

// close abandons the open trials, and waits for their teardown.
func (a *trialsAPI) close() {
	a.mu.Lock()
	a.stop()
	a.mu.Unlock()
	a.running.Wait()
}

func (a *trialsAPI) begin(w http.ResponseWriter, r *http.Request) {
	var request trialRequest
	if !a.readBody(w, r, &request) {
		return
	}
	spec, timeout, err := request.spec(a.host)
	if err == nil && request.Baseline != "" {
		spec.CleanRuns, err = a.cleanRun(request.Baseline)
	}
	if err != nil {
		agentbreak.WriteError(w, http.StatusBadRequest, err.Error())
		return
	}
	if err := a.admit(); err != nil {
		agentbreak.WriteError(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	id := strings.ToLower(rand.Text()[:12])
	url := "http://" + r.Host + trialsRoute + "/" + id
	spec.Dir = filepath.Join(a.dir, id)
	ctx, abandon := context.WithCancel(a.serving)
	keep := context.AfterFunc(r.Context(), abandon) // a client that has left can't end the trial
	guest, err := a.host.Begin(ctx, spec, url+"/mcp", timeout)
	keep()
	if err != nil {
		abandon()
		a.release()
		agentbreak.WriteError(w, http.StatusUnprocessableEntity, err.Error())
		return
	}
	a.track(id, &hostedTrial{guest: guest, hasFaults: spec.Scenarios != nil, abandon: abandon, done: make(chan struct{})})
	a.address.Attach(guest.Line)
	begun := begunTrial{ID: id, URL: url, MCPURL: url + "/mcp", Dir: spec.Dir, Seed: spec.Seed, Prompt: guest.Prompts[0], Prompts: guest.Prompts}
	if a.host.Model != nil {
		begun.OpenAI, begun.Claude = url+"/v1", url
	}
	w.Header().Set("Location", url)
	respondJSON(w, http.StatusCreated, begun)
}

func (a *trialsAPI) admit() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.serving.Err() != nil:
		return errors.New("toolfault is shutting down")
	case a.open >= maxOpenTrials:
		return fmt.Errorf("%d trials are open, which is the limit; end some first", a.open)
	}
	a.open++
	a.running.Add(1)
	return nil
}

func (a *trialsAPI) release() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.open--
	a.running.Done()
}

// track lists a trial, and notes its result when it ends.
func (a *trialsAPI) track(id string, t *hostedTrial) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.trials[id] = t
	go func(guest *trial.Guest) {
		defer a.release()
		outcome, err := guest.Wait()
		t.abandon()
		a.mu.Lock()
		defer a.mu.Unlock()
		t.guest, t.result, t.err = nil, outcome.Trial, err
		close(t.done)
		if a.ended = append(a.ended, id); len(a.ended) > maxEndedTrials {
			delete(a.trials, a.ended[0])
			a.ended = a.ended[1:]
		}
	}(t.guest)
}

func (a *trialsAPI) cleanRun(id string) ([]string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if t := a.trials[id]; t != nil && t.guest == nil && !t.hasFaults && t.verdict().Passed {
		return []string{t.result.Dir}, nil
	}
	return nil, fmt.Errorf("baseline is %q; expected the id of a trial with no fault that has passed", id)
}

// withTrial finds the trial that the path names. The guest is nil if it has ended.
func (a *trialsAPI) withTrial(serve func(http.ResponseWriter, *http.Request, *hostedTrial, *trial.Guest)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		t := a.trials[r.PathValue("id")]
		guest := cmp.Or(t, &hostedTrial{}).guest
		a.mu.Unlock()
		if t == nil {
			agentbreak.WriteError(w, http.StatusNotFound, fmt.Sprintf("there is no trial %q", r.PathValue("id")))
			return
		}
		serve(w, r, t, guest)
	}
}

func (a *trialsAPI) relay(w http.ResponseWriter, r *http.Request, _ *hostedTrial, guest *trial.Guest) {
	if guest == nil {
		gateway.Refuse(w, http.StatusNotFound, trial.ErrEnded.Error())
		return
	}
	http.StripPrefix(trialsRoute+"/"+r.PathValue("id"), guest.Line).ServeHTTP(w, r)
}

func (a *trialsAPI) addTurn(w http.ResponseWriter, r *http.Request, _ *hostedTrial, guest *trial.Guest) {
	switch ok, err := a.say(w, r, guest, false); {
	case err != nil:
		agentbreak.WriteError(w, http.StatusConflict, err.Error()+"; ask for its verdict")
	case ok:
		w.WriteHeader(http.StatusNoContent)
	}
}

// end takes the last turn. A trial that has ended already, as by its timeout, keeps the verdict that it has.
func (a *trialsAPI) end(w http.ResponseWriter, r *http.Request, t *hostedTrial, guest *trial.Guest) {
	if ok, _ := a.say(w, r, guest, true); !ok {
		return
	}
	<-t.done
	switch {
	case errors.Is(t.err, context.Canceled):
		agentbreak.WriteError(w, http.StatusConflict, "the trial was abandoned, so it has no verdict")
	case t.err != nil:
		agentbreak.WriteError(w, http.StatusInternalServerError, t.err.Error())
	default:
		respondJSON(w, http.StatusOK, t.verdict())
	}
}

// say gives the trial the turn in the request. If that is not ok, it has answered. The error is trial.ErrEnded.
func (a *trialsAPI) say(w http.ResponseWriter, r *http.Request, guest *trial.Guest, isLast bool) (ok bool, err error) {
	var request turnRequest
	if !a.readBody(w, r, &request) {
		return false, nil
	} else if guest == nil {
		return true, trial.ErrEnded
	}
	if err = guest.Say(request.turn(), isLast); err != nil && !errors.Is(err, trial.ErrEnded) {
		agentbreak.WriteError(w, http.StatusBadRequest, err.Error())
		return false, nil
	}
	return true, err
}

func abandonTrial(w http.ResponseWriter, _ *http.Request, t *hostedTrial, _ *trial.Guest) {
	t.abandon()
	<-t.done
	w.WriteHeader(http.StatusNoContent)
}

// verdict passes a trial only if it shows something: its fault fired, or with none on, the task was done.
func (t *hostedTrial) verdict() trialVerdict {
	v := trialVerdict{Outcome: experiment.Passed, Trial: t.result}
	switch {
	case v.Fails:
		v.Outcome = experiment.Failed
	case v.Error != "":
		v.Outcome = experiment.Undecided
	case v.Calls == 0 && !v.Exercised:
		v.Outcome, v.Reason = experiment.NotExercised, "the agent made no call in this trial; give it the trial's mcp_url"
	case t.hasFaults && !v.Exercised:
		v.Outcome, v.Reason = experiment.NotExercised, "not every fault fired; check the tools' names with 'toolfault log'"
	case v.Verdict == finding.Unclear, !t.hasFaults && !v.Done:
		v.Outcome = experiment.Undecided
	}
	v.Passed = v.Outcome == experiment.Passed
	return v
}

func respondJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = writeJSON(w, body) // it fails only if the client has gone
}
