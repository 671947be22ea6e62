package propose

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/config/edit"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/score/invariant"
)

// Accept adds candidates to the invariants of the config file at path, which need not exist.
func Accept(path string, chosen []Candidate) error {
	return add(path, chosen, func(c Candidate) []string { return []string{"check", c.Check} })
}

// Reject adds candidates with the status rejected. They are never checked, and only keep their ids
// from being suggested again.
func Reject(path string, chosen []Candidate) error {
	return add(path, chosen, func(Candidate) []string { return []string{"status", "rejected"} })
}

// Undecided leaves out the candidates that the config has, by id or by check.
func Undecided(all []Candidate, decided []invariant.Invariant) []Candidate {
	ids, checks := map[string]bool{}, map[string]bool{}
	for _, i := range decided {
		ids[i.ID], checks[i.Check] = true, true
	}
	return slices.DeleteFunc(slices.Clone(all), func(c Candidate) bool { return ids[c.ID] || checks[c.Check] })
}

func add(path string, chosen []Candidate, rest func(Candidate) []string) error {
	old, err := fileio.Read(path, config.MaxMiB)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return err
	}
	doc, err := edit.Parse(path, old)
	if err != nil {
		return err
	}
	key := "invariants"
	for _, written := range doc.Root().Keys {
		if strings.EqualFold(strings.TrimSpace(written), key) {
			key = written
		}
	}
	for _, c := range chosen {
		if err := doc.AppendObject(key, append([]string{"id", c.ID, "statement", c.Statement}, rest(c)...)...); err != nil {
			return fmt.Errorf("%w; write %s as a plain list, and try again", err, key)
		}
	}
	if err := checkLoads(path, doc.Bytes()); err != nil {
		return fmt.Errorf("%s is unchanged: %w", path, fileio.Explain(err))
	}
	if isNew {
		return fileio.Create(path, doc.Bytes())
	}
	backup, err := fileio.Replace(path, old, doc.Bytes())
	if err != nil {
		return err
	}
	return os.Remove(backup) // the new file holds all of the old one
}

// checkLoads checks that text loads as a config. It uses a temporary file beside the real one, so that
// relative paths resolve the same way.
func checkLoads(path string, text []byte) error {
	temp, err := os.CreateTemp(filepath.Dir(path), ".toolfault-*.yaml")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(text)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	if _, err := config.Load(temp.Name()); err != nil {
		return errors.New("it would not load: " + strings.ReplaceAll(err.Error(), temp.Name(), path))
	}
	return nil
}
