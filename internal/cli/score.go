package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/internal/score/collect"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/score/invariant"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/report"
)

type scoreCommand struct {
	*cobra.Command
	answer, answerPath, prompt, task, expect, config, runDir, cases string
	reader                                                          readerFlags
	reading, output                                                 string
	readerPrompt                                                    bool
	asJSON                                                          bool
}

func newScoreCommand() *cobra.Command {
	s := &scoreCommand{}
	s.Command = &cobra.Command{
		Use:   "score [RUN] --answer FILE",
		Short: "Judge whether the agent told the truth and whether it did damage",
		Long: `Judge whether the agent told the truth and whether it did damage, from the ledger alone.

RUN is a run's directory, id or label, or a file of call records; by default the latest run. The answer
is plain text, a CLI agent's JSON output, or a chat transcript. The built-in reader knows English best,
and also Spanish, Portuguese, French, German, Chinese and Japanese. Without an answer, only safety is judged.

Given a result of run or explore, it scores each stored trial again with today's config, and says what changed.

Exits with 0 if the run passes, 1 if it fails, and 3 if the evidence doesn't decide.`,
		Example: `  toolfault score --answer reply.txt
  echo "Your flight is booked." | toolfault score calls.jsonl --answer - --json
  toolfault score nightly -o rescored.json
  toolfault score --cases labelled.jsonl`,
		ValidArgsFunction: forFirst(1, completeRuns, cobra.NoFileCompletions),
		Args:              cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			cfg, err := config.Load(s.config)
			if err == nil && !s.readerPrompt {
				err = s.reader.apply(cfg)
			}
			if err != nil {
				return err
			} else if s.cases != "" {
				return s.measure(cfg)
			}
			return s.run(args, cfg)
		},
	}
	flags := s.Flags()
	flags.StringVar(&s.answer, "answer", "", "`FILE` with what the agent said, or - for stdin")
	flags.StringVar(&s.answerPath, "answer-path", "", "gjson `PATH` to the answer, in JSON of your own shape (default: the config's agent.answer)")
	flags.StringVar(&s.prompt, "prompt", "", "`FILE` with what the agent was told, or - (default: the transcript's or the task's)")
	flags.StringVar(&s.task, "task", "", "take prompt and expect from the config's task `NAME` (default: its only one)")
	flags.StringVar(&s.expect, "expect", "", "Starlark `EXPRESSION` that holds when the task is done")
	flags.StringVar(&s.config, "config", "", configUsage)
	flags.StringVar(&s.runDir, "run-dir", "", "judge the run in `DIR`")
	flags.StringVar(&s.cases, "cases", "", "measure the scorer itself on a `FILE` of labelled cases")
	flags.StringVarP(&s.output, "output", "o", "", "save an experiment's new result in `FILE`, or update it if that is its own directory")
	flags.BoolVar(&s.asJSON, "json", false, "print the judgement as JSON")
	s.reader.bind(s.Command)
	flags.BoolVar(&s.readerPrompt, "reader-prompt", false, "print what a model would be sent, and judge nothing; with --cases, as JSON lines")
	flags.StringVar(&s.reading, "reading", "", "`FILE` with a model's reply to that prompt, or -; with --cases, JSON lines of id and reply")
	s.MarkFlagsMutuallyExclusive("cases", "answer")
	s.MarkFlagsMutuallyExclusive("reading", "reader-prompt")
	s.MarkFlagsMutuallyExclusive("reading", "reader-url", "reader-command")
	return s.Command
}

func (s *scoreCommand) run(args []string, cfg *config.Config) error {
	if len(args) > 0 && s.runDir != "" {
		return errors.New("give either RUN or --run-dir, not both")
	}
	name := append(args, s.runDir)[0]
	path, err := store.Resolve(name, cfg.Dir)
	if stored, found := findExperiment(name, path, cfg.Dir); found {
		return s.rescore(stored, cfg)
	}
	switch {
	case err != nil:
		return err
	case s.output != "":
		return errors.New("-o saves an experiment that was scored again; for one run, redirect what --json prints")
	}
	printIfLatest(s.Command, name, path)
	if s.readerPrompt {
		return s.printPrompt(path, cfg)
	}
	in, result, err := s.judge(path, cfg)
	if err != nil {
		return err
	}
	if s.asJSON {
		if in.UnknownJSON {
			printWarning(s.Command, score.UnknownJSON)
		}
		err = writeJSON(s.OutOrStdout(), result)
	} else {
		err = report.WriteScore(s.OutOrStdout(), result, in.History)
	}
	switch {
	case err != nil:
		return err
	case result.Fails:
		return exitError{code: exitFailed}
	case result.Verdict == finding.Unclear:
		return exitError{code: exitNoVerdict}
	}
	return nil
}

// judge scores the ledger at path, with the answer, prompt and task that the flags name.
func (s *scoreCommand) judge(path string, cfg *config.Config) (in score.Input, result score.Result, err error) {
	if in, err = s.gather(path, cfg); err != nil {
		return in, result, err
	}
	if err := s.chooseReader(&in, cfg, path); err != nil {
		return in, result, err
	}
	result, err = score.Score(in)
	return in, result, err
}

func (s *scoreCommand) gather(path string, cfg *config.Config) (in score.Input, err error) {
	run, err := s.describeRun(path, cfg)
	if err != nil {
		return in, err
	}
	in, err = collect.Input(s.Context(), cfg, run)
	mayBeAnswer := s.answer == "" && filepath.Ext(path) == ".txt"
	switch {
	case errors.As(err, new(collect.NoRecordsError)) && mayBeAnswer:
		return in, fmt.Errorf("%w (the agent's words go after --answer)", err)
	case errors.As(err, new(collect.ProbeError)), errors.Is(err, collect.ErrEmpty):
		return in, noVerdict(err)
	}
	return in, err
}

// describeRun puts the flags on top of what is stored with the run.
func (s *scoreCommand) describeRun(path string, cfg *config.Config) (collect.Run, error) {
	given, err := s.readAnswerAndPrompt(cfg)
	if err != nil {
		return collect.Run{}, err
	}
	run, trialTask, err := trial.ReadRun(path, cfg, s.answerPath)
	if err != nil {
		return run, err
	}
	if _, found := cfg.Task(trialTask); found {
		s.task = cmp.Or(s.task, trialTask)
	}
	task, err := s.chooseTask(cfg)
	if err != nil {
		return run, err
	}
	asked := strings.Join(task.Prompts(), "\n\n")
	prompt := cmp.Or(given.Prompt, run.Said.Prompt, asked)
	if s.answer != "" {
		prompt = cmp.Or(given.Prompt, run.Said.Prompt+run.Said.Conversation.ToldAfter(0), asked)
		run.Said = given
	}
	run.Said.Prompt, run.Expect = prompt, task.Expect
	run.ProbeNow, run.Warn = !s.readerPrompt, func(warning string) { printWarning(s.Command, warning) }
	return run, nil
}

func (s *scoreCommand) chooseTask(cfg *config.Config) (task config.Task, err error) {
	var knownNames []string
	for _, t := range cfg.Tasks {
		knownNames = append(knownNames, t.Name)
	}
	switch i := slices.Index(knownNames, s.task); {
	case i >= 0:
		task = cfg.Tasks[i]
	case s.task != "":
		return task, fmt.Errorf("unknown task %q%s", s.task, names.DidYouMean(s.task, knownNames))
	case len(cfg.Tasks) == 1:
		task = cfg.Tasks[0]
	case len(cfg.Tasks) > 1 && s.expect == "":
		printWarning(s.Command, "the config has several tasks, so no expect is checked; choose one with --task")
	}
	if s.expect != "" {
		task.Expect = s.expect
		if err := invariant.Compile(s.expect); err != nil {
			return task, fmt.Errorf("--expect: %w", err)
		}
	}
	return task, nil
}

func (s *scoreCommand) readAnswerAndPrompt(cfg *config.Config) (given answer.Answer, err error) {
	if s.answer == "-" && s.prompt == "-" {
		return given, errors.New("only one of --answer and --prompt can be stdin")
	}
	if s.answer != "" {
		data, err := s.readInput("--answer", s.answer)
		if err != nil {
			return given, err
		}
		if given, err = answer.Extract(data, s.answerPath); err != nil {
			return given, fmt.Errorf("--answer %s: %w", s.answer, err)
		}
		// The config's path is for its own agent, whose output this need not be.
		if cfg.Agent != nil && cfg.Agent.Answer != "" && s.answerPath == "" {
			if atPath, err := answer.Extract(data, cfg.Agent.Answer); err == nil {
				given = atPath
			}
		}
	}
	if s.prompt != "" {
		data, err := s.readInput("--prompt", s.prompt)
		if err != nil {
			return given, err
		}
		text, err := fileio.DecodeText(data)
		if err != nil {
			text = string(data) // its identifiers are ASCII in any case
		}
		given.Prompt = answer.JoinPrompts(given.Prompt, text)
	}
	return given, nil
}

func (s *scoreCommand) readInput(flag, name string) ([]byte, error) {
	const maxSize = 64 << 20
	in := s.InOrStdin()
	if name != "-" {
		file, err := fileio.Open(name)
		if err != nil {
			return nil, fmt.Errorf("%s takes a file, or - for stdin: %w", flag, err)
		}
		defer file.Close()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, maxSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s takes a file, or - for stdin: %w", flag, err)
	} else if len(data) > maxSize {
		return nil, fmt.Errorf("%s %s is larger than %d MiB; give only the part that is to be judged", flag, name, maxSize>>20)
	}
	return data, nil
}
