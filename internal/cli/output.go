package cli

import (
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

func writeJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(term.JSON{Out: out})
	encoder.SetEscapeHTML(false)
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
