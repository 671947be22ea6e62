package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// commandLines lists every command and alias, and every flag with its type and shorthand.
func commandLines() (lines []string) {
	for _, cmd := range withSubcommands(newRoot()) {
		lines = append(lines, cmd.CommandPath())
		for _, alias := range cmd.Aliases {
			lines = append(lines, cmd.Parent().CommandPath()+" "+alias)
		}
		addFlag := func(flag *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("%s --%s %s", cmd.CommandPath(), flag.Name, flag.Value.Type()))
			if flag.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s -%s --%s", cmd.CommandPath(), flag.Shorthand, flag.Name))
			}
		}
		cmd.LocalFlags().VisitAll(addFlag)
		cmd.InheritedFlags().VisitAll(addFlag)
	}
	return lines
}

func TestReleasedCommandsAndFlagsStillExist(t *testing.T) {
	released, err := os.ReadFile("../../testdata/released-commands.txt")
	if err != nil {
		t.Fatal(err)
	}
	current := commandLines()
	for line := range strings.Lines(string(released)) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") && !slices.Contains(current, line) {
			t.Errorf("%q was released, and is gone or changed", line)
		}
	}
}
