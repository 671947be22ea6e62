package cli

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/toolfault/toolfault/internal/config"
)

func withSubcommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, withSubcommands(sub)...)
	}
	return all
}

func TestEveryHelpHasARealExample(t *testing.T) {
	for _, cmd := range withSubcommands(newRoot()) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) || !strings.Contains(cmd.UsageString(), cmd.Example) {
			t.Errorf("the help of %q has no example of it", cmd.CommandPath())
		}
		lines := writtenCommandLines("```sh\n" + cmd.Example + "\n```")
		if len(lines) == 0 {
			t.Errorf("found no command line in the example of %q", cmd.CommandPath())
		}
		for _, line := range lines {
			if err := checkCommandLine(line); err != nil {
				t.Errorf("the help of %q: toolfault %s: %v", cmd.CommandPath(), line.text, err)
			}
		}
	}
}

func TestWrittenCommandLinesAreReal(t *testing.T) {
	for _, place := range []string{"plugin", "README.md", "docs", "examples"} {
		found := 0
		for _, page := range markdownUnder(t, place) {
			for _, line := range writtenCommandLines(checkoutText(t, page)) {
				found++
				if err := checkCommandLine(line); err != nil {
					t.Errorf("%s: toolfault %s: %v", page, line.text, err)
				}
			}
		}
		if found == 0 {
			t.Errorf("found no command line in %s", place)
		}
	}
}

func TestStaleCommandLinesAreCaught(t *testing.T) {
	lines := writtenCommandLines("toolfault is prose. Run `toolfault rnu` or `toolfault history diff A B`.\n" +
		"  ```sh\n  npm install && toolfault run \\\n --trails 1 # why\n  toolfault run -- toolfault demo --nope\n  ```\n" +
		"```sh\ntoolfault history compare before\ntoolfault run --trials 2 --profile full\nKEY=1 ./toolfault wrap --preset nope\n" +
		"toolfault serve --fault timout\n```\n```yaml\n- run: toolfault explore --kinds nope\n```")
	if len(lines) != 9 {
		t.Fatalf("found %v, want nine lines", lines)
	}
	for _, line := range lines {
		if checkCommandLine(line) == nil {
			t.Errorf("toolfault %s passes", line.text)
		}
	}
}

// A writtenLine is what follows the program's name. In a code span it need not be whole.
type writtenLine struct {
	text  string
	whole bool
}

// writtenCommandLines finds them in a page's code spans, shell blocks and CI steps.
func writtenCommandLines(page string) (lines []writtenLine) {
	code := regexp.MustCompile("(?s)```(\\w*)\n(.*?)```|`([^`]+)`")
	command := regexp.MustCompile(`(?m)(?:^|[&|;$(]|\brun:) *(?:\w+=\S* +)*(?:(?:\./)?toolfault|go run \./cmd/toolfault) +((?:"[^"\n]*"|'[^'\n]*'|[^\n&|;<>#)])+)`)
	for _, match := range code.FindAllStringSubmatch(page, -1) {
		if !slices.Contains([]string{"", "sh", "bash", "console", "powershell", "yaml"}, match[1]) {
			continue
		}
		text := strings.ReplaceAll(match[2], "\\\n", " ") + strings.ReplaceAll(match[3], "\n", " ")
		for _, line := range command.FindAllStringSubmatch(text, -1) {
			lines = append(lines, writtenLine{line[1], match[2] != ""})
		}
	}
	return lines
}

// checkCommandLine parses a line as the program would, and runs nothing.
func checkCommandLine(line writtenLine) error {
	var words []string
	for _, word := range regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`).FindAllString(line.text, -1) {
		words = append(words, strings.Trim(word, `"'`))
	}
	cmd, rest, err := newRoot().Find(words)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil && !isAboutPlaceholder(err) {
		return err
	}
	args := cmd.Flags().Args()
	if line.whole || cmd.HasSubCommands() {
		err = cmd.ValidateArgs(args)
	}
	if line.whole {
		err = errors.Join(err, cmd.ValidateFlagGroups(), checkFaultNames(cmd))
	}
	if dash := cmd.ArgsLenAtDash(); err == nil && dash >= 0 && dash < len(args) && args[dash] == "toolfault" {
		return checkCommandLine(writtenLine{strings.Join(args[dash+1:], " "), line.whole})
	}
	return err
}

// A page may write --seed N, or name a flag and leave out its value.
func isAboutPlaceholder(err error) bool {
	return regexp.MustCompile(`^invalid argument "[A-Z/]+"|^flag needs an argument`).MatchString(err.Error())
}

func checkFaultNames(cmd *cobra.Command) error {
	values := func(name string) []string {
		if flag := cmd.Flag(name); flag != nil {
			return slices.DeleteFunc(flag.Value.(pflag.SliceValue).GetSlice(), func(value string) bool { return value == strings.ToUpper(value) })
		}
		return nil
	}
	_, badScenario := (&faultFlags{presets: values("preset"), faults: values("fault")}).scenarios(&config.Config{})
	_, badKind := checkKinds(values("kinds"))
	return errors.Join(badScenario, badKind)
}
