package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/version"
)

const mainPackage = "github.com/toolfault/toolfault/cmd/toolfault"

// A release is what the archives of all targets share.
type release struct {
	version string
	// dated is the commit's time, so that one commit gives the same archives again.
	dated   time.Time
	scratch string
	common  []file
}

func build(name string, targets []target, out string) error {
	scratch, err := os.MkdirTemp("", "toolfault-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	r := &release{version: name, scratch: scratch}
	if err := r.prepare(); err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var checksums []byte
	for _, t := range targets {
		name, content, err := r.archive(t)
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
		if err := writeAndTell(filepath.Join(out, name), content); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(content), name)
	}
	return writeAndTell(filepath.Join(out, "toolfault_"+r.version+"_checksums.txt"), checksums)
}

func writeAndTell(path string, content []byte) error {
	if err := os.WriteFile(path, content, 0o644); err != nil {
		return err
	}
	_, err := fmt.Println(path)
	return err
}

// prepare asks a build for this machine what it is, and for its completion scripts.
func (r *release) prepare() error {
	program, err := r.compile(target{runtime.GOOS, runtime.GOARCH})
	if err != nil {
		return err
	}
	var built version.Info
	if text, err := output(exec.Command(program, "version", "--json")); err != nil {
		return err
	} else if err := json.Unmarshal(text, &built); err != nil {
		return fmt.Errorf("toolfault version --json: %w", err)
	}
	// The linker says nothing of a variable that it doesn't find.
	if r.version != "" && built.Version != r.version {
		return fmt.Errorf("the binary calls itself %s, not %s; check version.LinkerFlag", built.Version, r.version)
	}
	if built.Dirty {
		fmt.Fprintln(os.Stderr, "release: warning: the checkout has uncommitted changes, and the archives will have them too")
	}
	if r.version, r.dated = built.Version, built.Committed; r.dated.IsZero() {
		r.dated = time.Now()
	}
	for shell, name := range map[string]string{"bash": "toolfault.bash", "zsh": "_toolfault", "fish": "toolfault.fish", "powershell": "toolfault.ps1"} {
		script, err := output(exec.Command(program, "completion", shell))
		if err != nil {
			return err
		}
		r.common = append(r.common, file{name: "completions/" + name, content: script})
	}
	checkout, err := output(exec.Command("go", "list", "-f", "{{.Module.Dir}}", mainPackage))
	if err != nil {
		return err
	}
	manual, err := readAll(os.DirFS(strings.TrimSpace(string(checkout))), "LICENSE", "README.md", "toolfault.schema.json", "docs/*.md", "docs/*.png")
	r.common = append(r.common, manual...)
	return err
}

func (r *release) compile(t target) (program string, err error) {
	program, flags := filepath.Join(r.scratch, t.os+"-"+t.arch, t.program()), "-s -w"
	if r.version != "" {
		flags += " " + version.LinkerFlag(r.version)
	}
	_, err = output(goFor(t, "build", "-trimpath", "-buildvcs=auto", "-ldflags", flags, "-o", program, mainPackage))
	return program, err
}

func (r *release) archive(t target) (name string, content []byte, err error) {
	program, err := r.compile(t)
	if err != nil {
		return "", nil, err
	}
	binary, err := os.ReadFile(program)
	if err != nil {
		return "", nil, err
	}
	licences, err := linkedLicences(t)
	if err != nil {
		return "", nil, err
	}
	files := slices.Concat([]file{{name: t.program(), content: binary, executable: true}}, r.common, licences)
	return pack(t, r.version, r.dated, files)
}

// readAll reads the files that fit the patterns, each of which must fit one.
func readAll(dir fs.FS, patterns ...string) (files []file, err error) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(dir, pattern)
		if names == nil {
			return nil, fmt.Errorf("the checkout has no %s", pattern)
		}
		for _, name := range names {
			content, err := fs.ReadFile(dir, name)
			if err != nil {
				return nil, err
			}
			files = append(files, file{name: name, content: content})
		}
	}
	return files, nil
}

func goFor(t target, args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	// The oldest processors of each kind, whatever this machine's own setting is.
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch, "GOAMD64=v1", "GOARM64=v8.0")
	return cmd
}

func output(cmd *exec.Cmd) ([]byte, error) {
	cmd.Stderr = os.Stderr
	text, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return text, nil
}
