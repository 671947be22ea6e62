package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// ignoreClosedOutput lets a command finish its files, and give its own exit code, when a program such as
// head stops reading its output.
func ignoreClosedOutput(cmd *cobra.Command) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	cmd.SetOut(ignoreClosedPipe(cmd.OutOrStdout()))
	cmd.SetErr(ignoreClosedPipe(cmd.ErrOrStderr()))
}

// ignoreClosedPipe leaves a terminal as it is, so that it is still known for one.
func ignoreClosedPipe(out io.Writer) io.Writer {
	if file, isFile := out.(*os.File); isFile {
		if info, err := file.Stat(); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 {
			return pipeWriter{file}
		}
	}
	return out
}

type pipeWriter struct{ pipe *os.File }

func (w pipeWriter) Write(data []byte) (int, error) {
	n, err := w.pipe.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		return len(data), nil
	}
	return n, err
}

// exitIfStuckReading lets Ctrl-C end a command that waits for a pipe or a terminal, since such a read
// takes no context. A command must call done before it starts a server or an agent, which need time to stop.
func exitIfStuckReading(cmd *cobra.Command) (done func()) {
	const grace = time.Second
	finished := make(chan struct{})
	context.AfterFunc(cmd.Context(), func() {
		select {
		case <-finished:
		case <-time.After(grace):
			cmd.PrintErrln("toolfault: interrupted while waiting for input")
			os.Exit(exitNoVerdict)
		}
	})
	return func() { close(finished) }
}

// mayBlock reports whether a path stands for stdin, a pipe or a device.
func mayBlock(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}
