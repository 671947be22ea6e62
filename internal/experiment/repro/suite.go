package repro

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/names"
)

// FindFiles returns each path that is a file, and the reproducers in each that is a folder: its YAML files
// at any depth, apart from a project's own config, hidden files and stored results.
func FindFiles(paths []string) (files []string, err error) {
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		found := []string{filepath.Clean(root)}
		if info.IsDir() {
			if found, err = filesIn(root); err != nil {
				return nil, fmt.Errorf("%s: %w", root, err)
			} else if found == nil {
				return nil, fmt.Errorf("%s holds no reproducer (*.yaml); make one with 'toolfault minimize'", root)
			}
		}
		files = append(files, slices.DeleteFunc(found, func(file string) bool { return slices.Contains(files, file) })...)
	}
	return files, nil
}

func filesIn(root string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(relative string, entry fs.DirEntry, err error) error {
		if err != nil || relative == "." {
			return err
		}
		path, name := filepath.Join(root, relative), strings.ToLower(entry.Name())
		isHidden := strings.HasPrefix(name, ".")
		if entry.IsDir() {
			if _, err := os.Stat(filepath.Join(path, experiment.ResultFile)); err == nil || isHidden {
				return fs.SkipDir
			}
		} else if names.Among(filepath.Ext(name), ".yaml .yml") && !isHidden && !names.Among(name, "toolfault.yaml toolfault.yml") {
			files = append(files, path)
		}
		return nil
	})
	return files, err
}
