// Command licenses copies the licences of all that is linked into toolfault to
// a folder. GoReleaser runs it for each target:
//
//	go run ./internal/licenses linux amd64 dist/licenses/linux_amd64
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "licenses:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 3 {
		return errors.New("expected the arguments GOOS GOARCH FOLDER")
	}
	goos, goarch, folder := args[0], args[1], args[2]
	files, err := linkedLicences(goos, goarch)
	if err != nil {
		return err
	}
	for _, f := range files {
		path := filepath.Join(folder, filepath.FromSlash(f.name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, f.content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
