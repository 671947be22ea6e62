// Command release builds toolfault's archives, and needs only Go. In a checkout:
//
//	go run ./internal/release -version v1.0.0
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

func main() {
	version := flag.String("version", "", "the release's `name`, such as v1.0.0 (default: what the go command makes of the checkout)")
	only := flag.String("only", "", "build just these `targets`, such as linux/amd64,darwin/arm64")
	out := flag.String("o", "dist", "write the archives to this `folder`")
	flag.Parse()
	targets, err := chooseTargets(*only)
	if err = errors.Join(err, checkVersion(*version)); flag.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q; a version goes after -version", flag.Arg(0))
	}
	if err == nil {
		err = build(*version, targets, *out)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// A target is a system and an architecture, as Go names them.
type target struct{ os, arch string }

func (t target) String() string { return t.os + "/" + t.arch }

func (t target) program() string {
	if t.os == "windows" {
		return "toolfault.exe"
	}
	return "toolfault"
}

func chooseTargets(only string) (chosen []target, err error) {
	var all []target
	for _, system := range []string{"linux", "darwin", "windows"} {
		all = append(all, target{system, "amd64"}, target{system, "arm64"})
	}
	if only == "" {
		return all, nil
	}
	for name := range strings.SplitSeq(only, ",") {
		i := slices.IndexFunc(all, func(t target) bool { return t.String() == name })
		if i < 0 {
			return nil, fmt.Errorf("-only has %q; the targets are %v", name, all)
		}
		if !slices.Contains(chosen, all[i]) {
			chosen = append(chosen, all[i])
		}
	}
	return chosen, nil
}

// checkVersion admits what is safe in a file's name and in a linker flag.
func checkVersion(version string) error {
	if version != "" && !regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+-]*$`).MatchString(version) {
		return fmt.Errorf("-version is %q; expected a name such as v1.0.0 or v1.1.0-rc.1", version)
	}
	return nil
}
