package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/ledger"
)

const (
	// Of an agent's output the end is kept, which is where its answer and its error message are.
	maxStdout, maxStderr = 16 << 20, 256 << 10
	// commandTimeout bounds each setup and teardown command.
	commandTimeout = 5 * time.Minute
	// watchDelay puts off watching the ledger, since the quickest trials are over before that would pay.
	watchDelay = 100 * time.Millisecond
)

// launch runs the agent's command for one turn, with the results of converse.
func (t *trial) launch(ctx context.Context, stop context.CancelCauseFunc, prompt string, stderr *tail) (said answer.Answer, crash string, err error) {
	stdout := newTail(maxStdout, stop)
	agent, unregister, err := startRegistered(t.Dir, func() (*proc.Process, error) {
		env := slices.Concat(t.env, []string{t.turnEnv}, servers.Expand(t.agent.Env, t.placeholders))
		return t.start(t.agent.Command, env, t.placeholders.Replace(t.agent.Dir), stderr, t.linger())
	})
	if err != nil {
		return said, "", fmt.Errorf("the agent did not start: %w", err)
	}
	input := ""
	if t.takesPromptOnStdin() {
		input = prompt
	}
	stopWatching := t.killAtRestartFault(ctx, agent)
	stoppedAt, failure := waitForProcess(ctx, agent, input, stdout)
	unregister()
	if killed := stopWatching(); killed && ctx.Err() == nil {
		return t.launch(ctx, stop, prompt, stderr)
	}
	t.stoppedAt = stoppedAt

	if err := t.saveStderr(stderr); err != nil {
		return said, "", err
	}
	if failure != nil {
		crash = "the agent " + failure.Error() + stderr.errorLine(t.redactor())
	}
	if stdout.printed.Load() > maxPrinted {
		return said, cmp.Or(crash, "the agent "+errTooMuchOutput.Error()), nil // the tail of so much output is not an answer
	}
	said, err = answer.Extract(stdout.Bytes(), t.agent.Answer)
	if err != nil && crash == "" {
		return said, "", fmt.Errorf("agent.answer: %w", err)
	}
	return said, crash, nil
}

func (t *trial) saveStderr(stderr *tail) error {
	if text := stderr.Bytes(); len(text) > 0 {
		return os.WriteFile(filepath.Join(t.ledgerDir, stderrFile), []byte(t.redactor().Text(string(text))), 0o600)
	}
	return nil
}

// enforceMaxCalls stops an agent that retries for ever, before it fills the disk or reaches the timeout.
func (t *trial) enforceMaxCalls(ctx context.Context, stop context.CancelCauseFunc) {
	for record, err := range ledger.Follow(ctx, t.ledgerDir, nil) {
		if err != nil || ctx.Err() != nil {
			return
		}
		if record.Seq > t.maxCalls {
			stop(fmt.Errorf("was stopped after more than %d calls (see --max-calls)", t.maxCalls))
			return
		}
	}
}

func (t *trial) start(command, env []string, dir string, stderr io.Writer, linger time.Duration) (*proc.Process, error) {
	return proc.Start(proc.Spec{Command: servers.Expand(command, t.placeholders), Env: env, Dir: dir, Stderr: stderr, Linger: linger})
}

// waitForProcess feeds a process and collects its output until its whole tree has
// ended. The time is when it had to be stopped, if it had. The error is a phrase
// such as "exited with status 1".
func waitForProcess(ctx context.Context, p *proc.Process, input string, stdout io.Writer) (stoppedAt time.Time, failure error) {
	var copying sync.WaitGroup
	copying.Go(func() {
		_, _ = io.WriteString(p.Stdin, input) // it need not read it
		_ = p.Stdin.Close()
	})
	copying.Go(func() { _, _ = io.Copy(stdout, p.Stdout) })
	select {
	case <-p.Done():
		if p.ExitCode() != 0 {
			failure = errors.New(p.Describe())
		}
	case <-ctx.Done():
		stoppedAt, failure = time.Now(), context.Cause(ctx)
	}
	p.Stop(0)
	copying.Wait()
	_ = p.Stdout.Close()
	return stoppedAt, failure
}

// runAll runs a task's setup or teardown commands, up to the first that fails.
func (t *trial) runAll(ctx context.Context, what string, commands [][]string) error {
	for _, command := range commands {
		if err := t.runCommand(ctx, what, command); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) runCommand(ctx context.Context, what string, command []string) error {
	ctx, stop := withTimeout(ctx, commandTimeout)
	defer stop(nil)
	output := newTail(maxStderr, stop)
	p, err := t.start(command, t.env, t.config.Dir, output, 0)
	if err != nil {
		return fmt.Errorf("%s did not start: %w", what, err)
	}
	if _, err := waitForProcess(ctx, p, "", output); err != nil {
		return fmt.Errorf("%s (%s) %w%s", what, command[0], err, output.errorLine(t.redactor()))
	}
	return nil
}

// withTimeout returns the context of one command. Its cause is a phrase such as "timed out after 1m0s".
func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelCauseFunc) {
	ctx, stop := context.WithCancelCause(ctx)
	timer := time.AfterFunc(timeout, func() { stop(fmt.Errorf("timed out after %v", timeout)) })
	return ctx, func(cause error) {
		timer.Stop()
		stop(cause)
	}
}
