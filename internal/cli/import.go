package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/score/collect"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/trace"
	"github.com/toolfault/toolfault/internal/ui/term"
	"github.com/toolfault/toolfault/ledger"
)

const maxTraceMiB = 512

type importCommand struct {
	*cobra.Command
	output, only, config string
	force                bool
}

func newImportCommand() *cobra.Command {
	c := &importCommand{}
	c.Command = &cobra.Command{
		Use:   "import FILE [-o FILE]",
		Short: "Turn a trace, a transcript or a session log into call records",
		Long: `Turn a trace into call records, which log, score, report, --replay and repro --from take.

FILE, or - for stdin, holds OpenTelemetry spans in OTLP JSON, ARC's Canonical Trace Format, an OpenAI or
Anthropic transcript, or a session log of Claude Code or Codex. The format is told from the content.
The prompt and the answer are kept, and secrets are redacted.

A trace has only what the agent was shown, so the effect of a call that timed out is unknown.`,
		Example: `  toolfault import spans.json -o calls.jsonl
  toolfault score calls.jsonl
  toolfault repro --from calls.jsonl -o incident.yaml`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one file, as in 'toolfault import trace.json -o calls.jsonl'; to read several as one, pipe them to 'toolfault import -'")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error { return c.run(args[0]) },
	}
	flags := c.Flags()
	flags.StringVarP(&c.output, "output", "o", "", "write the records to `FILE` (default: stdout)")
	flags.BoolVar(&c.force, "force", false, "overwrite that file even if it holds something other than call records")
	flags.StringVar(&c.only, "trace", "", "of several traces in the file, take the one whose `ID` starts so")
	flags.StringVar(&c.config, "config", "", configUsage)
	return c.Command
}

func (c *importCommand) run(path string) error {
	cfg, err := config.Load(c.config)
	if err != nil {
		return err
	}
	redactor, err := cfg.Redactor()
	if err != nil {
		return err
	}
	toStdout := c.output == "" || c.output == "-"
	if info, err := os.Stat(c.output); err == nil && !toStdout {
		if err := c.checkOverwrite(info); err != nil {
			return err
		}
	}
	read, err := c.read(path)
	if err != nil {
		return err
	}
	records := read.Records(redactor, collect.Overrides(cfg))
	var lines bytes.Buffer
	for _, record := range records {
		line, err := record.MarshalJSON()
		if err != nil {
			return fmt.Errorf("%s: call %d: %w", path, record.Seq, err)
		}
		lines.Write(append(line, '\n'))
	}
	for _, warning := range slices.Concat(read.Warnings, gapWarnings(records)) {
		printWarning(c.Command, warning)
	}
	if toStdout {
		_, err = term.JSON{Out: c.OutOrStdout()}.Write(lines.Bytes())
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.output), 0o755); err != nil {
		return err
	}
	if err := fileio.Write(c.output, lines.Bytes(), 0o600); err != nil {
		return err
	}
	return c.summarize(read, records)
}

func (c *importCommand) checkOverwrite(output os.FileInfo) error {
	switch {
	case output.IsDir():
		return fmt.Errorf("%s is a folder; give -o a file's name", c.output)
	case !output.Mode().IsRegular():
		return nil
	}
	for _, err := range ledger.Read(c.output, nil) {
		if err != nil && !c.force {
			return fmt.Errorf("%s exists and holds something other than call records; choose another name, or overwrite it with --force", c.output)
		}
	}
	return nil
}

func (c *importCommand) read(path string) (_ *trace.Trace, err error) {
	var data []byte
	if path != "-" {
		data, err = fileio.Read(path, maxTraceMiB)
	} else if data, err = io.ReadAll(io.LimitReader(c.InOrStdin(), maxTraceMiB<<20+1)); len(data) > maxTraceMiB<<20 {
		err = fmt.Errorf("stdin holds more than %d MiB; import the trace in parts", maxTraceMiB)
	}
	if err != nil {
		return nil, err
	}
	if path == "-" {
		path = "stdin"
	}
	text, err := fileio.DecodeText(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; unpack a trace that is compressed, and export OTLP as JSON and not as protobuf", path, err)
	}
	read, err := trace.Read(text, c.only)
	if err != nil {
		return nil, fmt.Errorf("can't import %s: %w", path, err)
	}
	return read, nil
}

func gapWarnings(records []ledger.Record) (warnings []string) {
	for _, what := range []string{evidence.LacksArguments, evidence.LacksResult} {
		if n := countRecords(records, func(r ledger.Record) bool { return slices.Contains(r.Lacks, what) }); n > 0 {
			warnings = append(warnings, fmt.Sprintf("the trace has no %s for %d of its %d calls, so less can be judged and replayed", what, n, len(records)))
		}
	}
	return warnings
}

func countRecords(records []ledger.Record, fits func(ledger.Record) bool) (n int) {
	for _, r := range records {
		if fits(r) {
			n++
		}
	}
	return n
}

func (c *importCommand) summarize(read *trace.Trace, records []ledger.Record) error {
	calls := countRecords(records, func(r ledger.Record) bool { return r.Target != call.LLMChat })
	text := fmt.Sprintf("Wrote %s from %s: %s", term.Clean(c.output), read.Format, term.Count(calls, "call"))
	for _, effect := range []call.Effect{call.Failed, call.NotRun, call.Unknown} {
		if n := countRecords(records, func(r ledger.Record) bool { return r.Effect == effect }); n > 0 {
			text += fmt.Sprintf(", %d %s", n, effect)
		}
	}
	next := "toolfault score " + term.ShellWord(c.output)
	switch {
	case read.Said.Answer == "":
		text, next = text+". It has no answer", next+" --answer FILE"
	case read.Said.Prompt != "":
		text += ", with the prompt and the answer"
	default:
		text += ", with the answer"
	}
	_, err := fmt.Fprintf(c.OutOrStdout(), "%s.\nTo judge it: %s\n", text, next)
	return err
}
