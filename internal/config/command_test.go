package config

import (
	"slices"
	"strings"
	"testing"
)

func TestSplitCommand(t *testing.T) {
	for command, want := range map[string][]string{
		" npx  -y\t@scope/pkg \n":                     {"npx", "-y", "@scope/pkg"},
		"node\u00a0a.js \\\n --x":                     {"node", "a.js", "--x"},
		`sh -c 'a | b' "" --x="y z" my\ file`:         {"sh", "-c", "a | b", "", "--x=y z", "my file"},
		`say "a \"b\"\n \"c\"" it\'s \;`:              {"say", `a "b"\n "c"`, "it's", ";"},
		`C:\tools\node.exe C:\ .\ dir\sub\ \\host\a`:  {`C:\tools\node.exe`, `C:\`, `.\`, `dir\sub\`, `\\host\a`},
		`"C:\Program Files (x86)\a.exe" "D:\data\" x`: {`C:\Program Files (x86)\a.exe`, `D:\data\`, "x"},
		`run ${A:-x y} $HOME {trial_dir}/é`:           {"run", "${A:-x y}", "$HOME", "{trial_dir}/é"},
	} {
		if got, err := SplitCommand(command); err != nil || !slices.Equal(got, want) {
			t.Errorf("SplitCommand(%q) = %q, %v; want %q", command, got, err, want)
		}
	}
	for command, want := range map[string]string{
		" ": "empty", `"" x`: "empty", "cd x && y": `"&&"`, "a 2>log": `">"`, "a $(b)": `"$("`,
		`a "b`: "never closed", "a “b c”": "curly", "a —flag": "long dash", "KEY=v node": "setting KEY", "a ${B": "no closing",
	} {
		if _, err := SplitCommand(command); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("SplitCommand(%q): %v, want %q", command, err, want)
		}
	}
}
