package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// newEncoder writes one value a line, in a form that is safe on a terminal.
func newEncoder(out io.Writer) *json.Encoder {
	encoder := json.NewEncoder(term.JSON{Out: out})
	encoder.SetEscapeHTML(false)
	return encoder
}

func writeJSON[T any](out io.Writer, value T) error {
	encoder := newEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func printWarning(cmd *cobra.Command, warning string) {
	cmd.PrintErrln("toolfault: warning:", term.Clean(warning))
}

// writeOutput writes a file that a user asked for, and makes its folder if need be.
func writeOutput(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return fileio.Write(path, content, 0o644)
}

func printConfigWarnings(cmd *cobra.Command, cfg *config.Config) {
	for _, w := range cfg.Warnings {
		cmd.PrintErrln(warningLine(w))
	}
}

func warningLine(w config.Problem) string {
	return fmt.Sprintf("%s:%d: warning: %s", w.File, w.Line, term.Clean(w.Message))
}

// writeFormatted is writeOutput for what format makes of a value.
func writeFormatted[T any](path string, format func(io.Writer, T) error, value T) error {
	var text bytes.Buffer
	if err := format(&text, value); err != nil {
		return err
	}
	return writeOutput(path, text.Bytes())
}
