package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/page"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/internal/ui/term"
)

const scoringFlagsMisused = "--answer, --prompt, --task and --reader-* are for a plain run or a file of records; a trial has its own"

type reportCommand struct {
	// A plain run is judged as score judges it, and a result as gate does.
	scoreCommand
	gate           gateFlags
	output, format string
}

func newReportCommand() *cobra.Command {
	r := &reportCommand{}
	r.Command = &cobra.Command{
		Use:   "report [RUN...] [-o FILE]",
		Short: "Write an HTML page, or Markdown for a pull request",
		Long: `Write a report: the verdict, the findings, and each trial's calls with the truth beside what the agent was shown.

RUN is a result of run or explore, or several shards; or else one trial, run or file of call records.
Name it by its path, id or label; by default it is the latest result or run.
Exits with 0 once the report is written, whatever its verdict.`,
		Example: `  toolfault report
  toolfault report shard-1 shard-2 shard-3 -o comment.md
  toolfault report calls.jsonl --answer reply.txt -o report.html`,
		ValidArgsFunction: completeRuns,
		RunE:              func(_ *cobra.Command, args []string) error { return r.write(args) },
	}
	flags := r.Flags()
	flags.StringVarP(&r.output, "output", "o", "", "write to `FILE`, or - for stdout (default toolfault-report.html)")
	flags.StringVar(&r.format, "format", "", "`FORMAT`: html or markdown (default: markdown if FILE ends in .md)")
	flags.StringVar(&r.answer, "answer", "", "for a plain run, `FILE` with what the agent said, or - for stdin")
	flags.StringVar(&r.prompt, "prompt", "", "for a plain run, `FILE` with what the agent was told, or -")
	flags.StringVar(&r.task, "task", "", "for a plain run, the config's task `NAME` (default: its only one)")
	flags.StringVar(&r.gate.maxRate, "max-rate", "", "tolerate a violation `RATE` in each case, as gate does")
	flags.StringVar(&r.config, "config", "", configUsage)
	r.reader.bind(r.Command)
	return r.Command
}

func (r *reportCommand) write(names []string) error {
	extension := ".html"
	switch strings.ToLower(cmp.Or(r.format, filepath.Ext(r.output))) {
	case "markdown", "md", ".markdown", ".md":
		extension = ".md"
	case "html":
	default:
		if r.format != "" {
			return fmt.Errorf("--format is %q; expected html or markdown", r.format)
		}
		if ending := strings.ToLower(filepath.Ext(r.output)); ending != "" && !strings.HasPrefix(ending, ".htm") {
			return fmt.Errorf("%s ends in neither .html nor .md; to write a report there all the same, give --format", r.output)
		}
	}
	built, err := r.build(names)
	if err != nil {
		return err
	}
	var text string
	if extension == ".md" {
		text = built.Markdown()
	} else if text, err = built.HTML(); err != nil {
		return err
	}
	if r.output == "-" {
		_, err = io.WriteString(r.OutOrStdout(), text)
		return err
	}
	path := cmp.Or(r.output, "toolfault-report"+extension)
	if err := writeOutput(path, []byte(text)); err != nil {
		return err
	}
	_, err = fmt.Fprintf(r.OutOrStdout(), "Wrote %s (%s)\n", term.Clean(path), built.Verdict)
	return err
}

func (r *reportCommand) build(names []string) (*page.Report, error) {
	if err := checkConfigExists(r.config); err != nil {
		return nil, err
	}
	configDir := filepath.Dir(r.config)
	if len(names) > 1 {
		result, err := loadResults(r.Command, names, configDir)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w; name results or shards, or else just one trial or run", err)
		} else if err != nil {
			return nil, err
		}
		return r.resultReport(result)
	}
	name := append(names, "")[0]
	path, err := r.locate(name, configDir)
	if err != nil {
		return nil, err
	}
	printIfLatest(r.Command, name, path)
	// One shard is shown as it is, where gate would refuse it.
	if result, err := experiment.Load(path); err == nil {
		return r.resultReport(result)
	} else if store.IsResult(path) || filepath.Base(path) == experiment.ResultFile || errors.Is(err, fileio.ErrNewer) {
		return nil, err
	}
	if _, err := trial.ReadAccount(path); errors.Is(err, fs.ErrNotExist) {
		run, err := r.judgeRun(store.LedgerOf(path))
		if err != nil {
			return nil, err
		}
		return page.OfRun(filepath.Base(path), run), nil
	}
	if r.hasScoringFlags() {
		return nil, errors.New(scoringFlagsMisused)
	}
	run, err := loadTrial(path)
	if err != nil {
		return nil, err
	}
	run.Commands = commandsOfTrial(path)
	return page.OfRun(filepath.Base(path), run), nil
}

func (r *reportCommand) hasScoringFlags() bool {
	return r.answer != "" || r.prompt != "" || r.task != "" || r.reader != readerFlags{}
}

func (r *reportCommand) resultReport(result *experiment.Result) (*page.Report, error) {
	if r.hasScoringFlags() {
		return nil, errors.New(scoringFlagsMisused)
	}
	maxRate, err := r.gate.rate()
	if err != nil {
		return nil, err
	}
	result.MaxRate = cmp.Or(maxRate, result.MaxRate)
	result.Decide()
	return page.OfResult(result, loadTrial), nil
}

// commandsOfTrial returns none for a trial that is no longer in its result's directory.
func commandsOfTrial(dir string) []report.Command {
	result, err := experiment.Load(filepath.Join(store.LedgerOf(dir), "..", "..", ".."))
	if err != nil {
		return nil
	}
	for _, c := range result.Cases {
		for _, t := range c.Trials {
			if fileio.SameFile(store.LedgerOf(t.Dir), store.LedgerOf(dir)) {
				return report.CommandsFor(result).Of(c, t)
			}
		}
	}
	return nil
}

func loadTrial(dir string) (run page.Run, err error) {
	account, history, err := trial.ReadJudged(dir, func(warning string) { run.Warnings = append(run.Warnings, warning) })
	run.History, run.Answer, run.Conversation, run.Score = history, account.Answer, account.Conversation, account.Score
	return run, err
}

func (r *reportCommand) judgeRun(path string) (run page.Run, err error) {
	cfg, err := config.Load(r.config)
	if err != nil {
		return run, err
	}
	if err := r.reader.apply(cfg); err != nil {
		return run, err
	}
	in, result, err := r.judge(path, cfg)
	run.History, run.Answer, run.Conversation, run.Score = in.History, in.Answer, in.Conversation, result
	return run, err
}

func (r *reportCommand) locate(name, configDir string) (string, error) {
	if name == "" && !r.hasScoringFlags() {
		return store.LatestRunOrResult(configDir)
	}
	return store.Locate(name, configDir)
}
