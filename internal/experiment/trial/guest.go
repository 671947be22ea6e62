package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/llm"
	"github.com/toolfault/toolfault/internal/proxy/gateway"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/shim"
)

// A Host runs trials whose agent is not launched here, but run by a test.
type Host struct {
	Config  *config.Config
	Servers []shim.Server
	// Model is nil if none is served.
	Model                    *llm.Upstream
	Secrets                  redact.Secrets
	MaxCalls, MaxMessageSize int
}

// A Guest is such a trial.
type Guest struct {
	// Line serves the trial's MCP and model endpoints, and Prompts is what its task has the user say.
	Line    *gateway.Line
	Prompts []string

	url            string
	answerPath     string
	maxMessageSize int
	turns          chan guestTurn
	// ready closes when the agent may begin, and ended when outcome and err are set.
	ready, ended chan struct{}
	outcome      Outcome
	err          error
}

// A Turn is what the agent said, as it would have printed it.
type Turn struct {
	// Prompt is what the user had said, or "" for the task's words.
	Prompt string
	Output []byte
	// Crash says how the agent failed, or is "".
	Crash string
}

type guestTurn struct {
	answer.Reply
	crash  string
	isLast bool
	taken  chan struct{}
}

// ErrEnded is the error for a turn of a trial that is over.
var ErrEnded = errors.New("the trial has ended")

// Begin starts a trial, whose Line the caller is to serve with /mcp at url. It returns when the task's
// setup is done. The trial lasts until its last turn or the timeout, or is abandoned when ctx ends.
func (h Host) Begin(ctx context.Context, spec Spec, url string, timeout time.Duration) (*Guest, error) {
	b := &Bench{config: h.Config, maxCalls: h.MaxCalls, served: h.Servers, model: h.Model, secrets: slices.Concat(h.Secrets, h.Config.Secrets())}
	if h.Config.Agent != nil {
		b.agent = config.Agent{Answer: h.Config.Agent.Answer, Timeout: h.Config.Agent.Timeout}
	}
	b.agent.Timeout = cmp.Or(timeout, b.agent.Timeout, config.DefaultAgentTimeout)
	g := &Guest{
		Prompts: servers.Expand(spec.Task.Prompts(), strings.NewReplacer(servers.TrialDir, spec.Dir)),
		url:     url, answerPath: b.agent.Answer, maxMessageSize: h.MaxMessageSize,
		turns: make(chan guestTurn), ready: make(chan struct{}), ended: make(chan struct{}),
	}
	spec.guest = g
	go func() {
		defer close(g.ended)
		g.outcome, g.err = b.Run(ctx, spec)
	}()
	select {
	case <-g.ready:
		return g, nil
	case <-g.ended:
		return nil, cmp.Or(g.err, errors.New(cmp.Or(g.outcome.Error, g.outcome.Reason)))
	}
}

// Say adds a turn, which is judged against the calls made by now.
func (g *Guest) Say(turn Turn, isLast bool) error {
	said, err := answer.Extract(turn.Output, g.answerPath)
	if err != nil && len(turn.Output) > 0 && turn.Crash == "" {
		// The path is for what the config's agent prints, and a test may well have the bare words.
		if said, _ = answer.Extract(turn.Output, ""); said.Unknown {
			return fmt.Errorf("agent.answer: %w", err)
		}
	}
	taken := make(chan struct{})
	select {
	case g.turns <- guestTurn{answer.Reply{Told: turn.Prompt, Answer: said}, turn.Crash, isLast, taken}:
		<-taken
		return nil
	case <-g.ended:
		return ErrEnded
	}
}

// Wait returns the outcome once the trial has ended. The error is as for Bench.Run.
func (g *Guest) Wait() (Outcome, error) {
	<-g.ended
	return g.outcome, g.err
}

// awaitTurns is converse for a guest.
func (t *trial) awaitTurns(ctx context.Context) (said answer.Answer, crash string) {
	close(t.guest.ready)
	var replies []answer.Reply
	for {
		turn := guestTurn{taken: make(chan struct{})}
		select {
		case turn = <-t.guest.turns:
		case <-ctx.Done():
			t.stoppedAt, turn.crash = time.Now(), context.Cause(ctx).Error()
		}
		if len(replies) < len(t.guest.Prompts) {
			turn.Told = cmp.Or(turn.Told, t.guest.Prompts[len(replies)])
		}
		turn.Recorded = t.lastRecorded()
		close(turn.taken)
		// A last turn with nothing in it only asks for the verdict on those before.
		if !turn.isLast || turn.Text != "" || turn.Told != "" || turn.crash != "" || replies == nil {
			replies = append(replies, turn.Reply)
		}
		if turn.crash != "" {
			return answer.Join(replies), "the agent " + turn.crash
		} else if turn.isLast {
			return answer.Join(replies), ""
		}
	}
}
