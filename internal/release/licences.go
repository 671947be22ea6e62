package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// linkedLicences returns the licence texts of Go and of each module that a target's binary holds.
func linkedLicences(t target) (files []file, err error) {
	const row = `{{if and .Module (not .Module.Main)}}{{.Module.Path}}{{"\t"}}{{.Module.Dir}}{{"\t"}}{{.Dir}}{{end}}`
	rows, err := output(goFor(t, "list", "-deps", "-f", row, mainPackage))
	if err != nil {
		return nil, err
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
		if name, found := strings.CutPrefix(f.name, "licenses/golang.org/x/sys/"); found {
			files = append(files, file{name: "licenses/go/" + name, content: f.content})
		}
	}
	slices.SortFunc(files, byName)
	return slices.CompactFunc(files, func(a, b file) bool { return a.name == b.name }), nil
}

// licencesOf looks from a package's folder up to its module's, since a part may have a licence of its own.
func licencesOf(module, moduleDir, packageDir string) (files []file, err error) {
	legal := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-_]\w+)?(\.(txt|md))?$`)
	within, err := filepath.Rel(moduleDir, packageDir)
	if err != nil {
		return nil, err
	}
	for ; ; within = filepath.Dir(within) {
		entries, err := os.ReadDir(filepath.Join(moduleDir, within))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !legal.MatchString(entry.Name()) {
				continue
			}
			content, err := os.ReadFile(filepath.Join(moduleDir, within, entry.Name()))
			if err != nil {
				return nil, err
			}
			files = append(files, file{name: path.Join("licenses", module, filepath.ToSlash(within), entry.Name()), content: content})
		}
		if within == "." {
			break
		}
	}
	if files == nil {
		return nil, fmt.Errorf("%s has no licence in %s, and can't be shipped without one", module, moduleDir)
	}
	return files, nil
}
