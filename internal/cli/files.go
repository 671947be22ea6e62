package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/toolfault/toolfault/internal/agentbreak"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/repro"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/report"
)

// prepareFiles runs before every command, so that a new one need do nothing to have its files looked after.
func prepareFiles(cmd *cobra.Command, args []string) error {
	outputs, inputs := fileFlags(cmd)
	for _, output := range outputs {
		if err := refuseInput(cmd, output, inputs, args); err != nil {
			return err
		}
	}
	if len(outputs) > 0 {
		ignoreClosedOutput(cmd)
	}
	onlyReads := names.Among(cmd.Name(), "log score report gate import suggest show compare")
	if onlyReads && slices.ContainsFunc(slices.Concat(inputs, args), mayBlock) {
		exitIfStuckReading(cmd)
	}
	return resetJUnit(cmd)
}

// fileFlags returns the given flags that name a file to write, and the paths that the others name.
func fileFlags(cmd *cobra.Command) (outputs []*pflag.Flag, inputs []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch kind, _ := pflag.UnquoteUsage(flag); {
		case names.Among(flag.Name, "output junit"), flag.Name == "registry" && cmd.Name() == "inspect":
			outputs = append(outputs, flag)
		case names.Among(kind, "FILE DIR RUN"):
			inputs = append(inputs, flag.Value.String())
		}
	})
	return outputs, inputs
}

// refuseInput returns an error if writing the flag's file would destroy a config, an input or a stored run.
func refuseInput(cmd *cobra.Command, flag *pflag.Flag, inputs, args []string) error {
	output := flag.Value.String()
	// init overwrites nothing, and says so itself.
	if !isRegularFile(output) || cmd.Name() == "init" || updatesInPlace(cmd, output, args) {
		return nil
	}
	isOutput := func(path string) bool { return fileio.SameFile(path, output) }
	configs := configPaths(cmd)
	var what string
	switch {
	case slices.ContainsFunc(configs, isOutput):
		what = "the config"
	case slices.ContainsFunc(slices.Concat(inputs, args, reproducersOf(cmd, args)), isOutput):
		what = "an input of this command"
	case slices.ContainsFunc(filesNamedBy(configs), isOutput):
		what = "a file that the config names"
	case isStored(output):
		what = "part of a stored run"
	default:
		return nil
	}
	return fmt.Errorf("--%s %s would overwrite %s; name another file", flag.Name, output, what)
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// updatesInPlace reports whether the output is a reproducer to shrink, or a result to score again.
func updatesInPlace(cmd *cobra.Command, output string, args []string) bool {
	if len(args) == 0 {
		return false
	}
	switch isOperand := fileio.SameFile(args[0], output); cmd.Name() {
	case "minimize":
		return isOperand && isReproducer(output)
	case "score":
		result, _ := store.ResolveResult(args[0], filepath.Dir(cmd.Flag("config").Value.String())) // the command reports the error
		return isResultFile(output) && (isOperand || fileio.SameFile(filepath.Join(result, experiment.ResultFile), output))
	}
	return false
}

// configPaths lists the files that may hold this command's config.
func configPaths(cmd *cobra.Command) []string {
	paths := []string{defaultConfig, "toolfault.yml", filepath.Join(agentbreak.Folder, "application.yaml"), filepath.Join(agentbreak.Folder, "scenarios.yaml")}
	if flag := cmd.Flag("config"); flag != nil {
		paths = append(paths, flag.Value.String())
	}
	return paths
}

// filesNamedBy leaves a pipe unread, and a config's mistakes for the command to report.
func filesNamedBy(configs []string) (files []string) {
	for _, path := range configs {
		if !isRegularFile(path) {
			continue
		}
		if cfg, err := config.Load(path); err == nil {
			files = append(files, cfg.Files()...)
		}
	}
	return files
}

func reproducersOf(cmd *cobra.Command, args []string) []string {
	if cmd.Name() != "repro" {
		return nil
	}
	paths, _ := splitAtDash(cmd, args)
	files, _ := repro.FindFiles(paths) // the command reports the error
	return files
}

// isStored tells toolfault's own files from a report that a user keeps beside them.
func isStored(path string) bool {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	dir, name := filepath.Split(path)
	if name == experiment.ResultFile || name == experiment.PlanFile {
		_, err := os.Stat(filepath.Join(dir, experiment.TrialsFolder))
		return err == nil
	}
	isLedgerFile := names.Among(name, "run.json events.jsonl observed.jsonl counts account.json trial.json readings.json probes-before.json probes-state.json")
	return store.HoldsCalls(filepath.Clean(dir)) && (isLedgerFile || strings.HasPrefix(name, "state-"))
}

// resetJUnit replaces the file of an earlier run at once, so that CI can't publish that one's passes
// if this run fails to start or is killed.
func resetJUnit(cmd *cobra.Command) error {
	flag, dryRun := cmd.Flag("junit"), cmd.Flag("dry-run")
	if flag == nil || dryRun != nil && dryRun.Value.String() == "true" {
		return nil
	}
	path := flag.Value.String()
	if !isRegularFile(path) || strings.HasPrefix(path, "/dev/") {
		return nil
	}
	return writeFormatted(path, report.WriteJUnit, &experiment.Result{Kind: experiment.Kind(cmd.Name()), Outcome: experiment.Undecided, Reason: "toolfault ended before it had a result"})
}

// checkConfigExists catches a mistyped --config in commands that use only its folder.
func checkConfigExists(configPath string) error {
	if _, err := os.Stat(configPath); configPath != "" && err != nil {
		return fmt.Errorf("--config: %w", err)
	}
	return nil
}
