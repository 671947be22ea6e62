package collect

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/proc"
)

const maxStderr = 2000

func readCommand(ctx context.Context, p config.Probe, env []string) ([]byte, error) {
	stderr := &proc.Tail{Limit: maxStderr}
	process, err := proc.Start(proc.Spec{Command: p.Command, Env: env, Dir: p.Dir, Stderr: stderr})
	if err != nil {
		return nil, err
	}
	defer func() {
		process.Kill()
		_ = process.Stdout.Close()
	}()
	defer context.AfterFunc(ctx, process.Kill)()
	_ = process.Stdin.Close() // there is no input, so nothing can be lost

	output, err := io.ReadAll(io.LimitReader(process.Stdout, maxProbeValue+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("can't read the output of %s: %w", p.Command[0], err)
	case len(output) > maxProbeValue:
		return nil, fmt.Errorf("%s printed more than %d MiB; have it print only what the checks need", p.Command[0], maxProbeValue>>20)
	}
	<-process.Done()
	switch message := bytes.TrimSpace(stderr.Bytes()); {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s: %w", p.Command[0], context.Cause(ctx))
	case process.ExitCode() != 0 && len(message) > 0:
		return nil, fmt.Errorf("%s %s: %s", p.Command[0], process.Describe(), message)
	case process.ExitCode() != 0:
		return nil, fmt.Errorf("%s %s", p.Command[0], process.Describe())
	}
	return jsonOrText(bytes.TrimRight(bytes.TrimPrefix(output, []byte("\ufeff")), "\r\n")), nil
}
