package main

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const mainPackage = "github.com/toolfault/toolfault/cmd/toolfault"

// A file is a licence text. Its name begins with its module's path.
type file struct {
	name    string
	content []byte
}

// linkedLicences returns the licence texts of Go and of each module that a target's binary holds.
func linkedLicences(goos, goarch string) (files []file, err error) {
	const row = `{{if and .Module (not .Module.Main)}}{{.Module.Path}}{{"\t"}}{{.Module.Dir}}{{"\t"}}{{.Dir}}{{end}}`
	list := exec.Command("go", "list", "-deps", "-f", row, mainPackage)
	list.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	list.Stderr = os.Stderr
	rows, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	for row := range strings.Lines(string(rows)) {
		fields := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		if len(fields) != 3 {
			continue
		}
		found, err := licencesOf(fields[0], fields[1], fields[2])
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	// A packaged Go may lack its own licence files, and x/sys has the same ones.
	for _, f := range files {
		if name, found := strings.CutPrefix(f.name, "golang.org/x/sys/"); found {
			files = append(files, file{name: "go/" + name, content: f.content})
		}
	}
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(files, func(a, b file) bool { return a.name == b.name }), nil
}

// licencesOf looks from a package's folder up to its module's, since a part may have a licence of its own.
func licencesOf(module, moduleDir, packageDir string) (files []file, err error) {
	licenceName := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-_]\w+)?(\.(txt|md))?$`)
	subdir, err := filepath.Rel(moduleDir, packageDir)
	if err != nil {
		return nil, err
	}
	for ; ; subdir = filepath.Dir(subdir) {
		entries, err := os.ReadDir(filepath.Join(moduleDir, subdir))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
				continue
			}
			content, err := os.ReadFile(filepath.Join(moduleDir, subdir, entry.Name()))
			if err != nil {
				return nil, err
			}
			files = append(files, file{name: path.Join(module, filepath.ToSlash(subdir), entry.Name()), content: content})
		}
		if subdir == "." {
			break
		}
	}
	if files == nil {
		return nil, fmt.Errorf("%s has no licence in %s, and can't be shipped without one", module, moduleDir)
	}
	return files, nil
}
