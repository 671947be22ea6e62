package main

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/terminal"
)

func writeJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(terminal.JSON{Out: out})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func printWarning(cmd *cobra.Command, warning string) {
	cmd.PrintErrln("toolfault: warning:", terminal.Clean(warning))
}
