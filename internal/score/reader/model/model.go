// Package model has a language model say what an answer asserts, and keeps
// its readings with the run, so that scoring again is free and gives the same result.
package model

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/reader"
	"github.com/toolfault/toolfault/internal/score/statement"
)

// A Reader reads the answers of one run.
type Reader struct {
	// Note is told what the user should know, and the verdict doesn't say.
	Note     func(string)
	config   *config.Reader
	redactor *redact.Redactor
	// path is the file of readings, or "" if none are kept.
	path string
}

const version = 1

// A readingsFile has the reading that was last used last.
type readingsFile struct {
	V        int       `json:"v"`
	Readings []reading `json:"readings"`
}

type reading struct {
	// Sent is the digest of the material. It leaves out the instructions, so that
	// a release which rewords them still finds the reading.
	Sent string `json:"sent"`
	// Reader is a name for people, and Setup the digest of an address or a command, which may hold a secret.
	Reader     string                `json:"reader"`
	Setup      string                `json:"setup,omitempty"`
	Statements []statement.Statement `json:"statements"`
}

// New returns the config's reader for a ledger's directory or a file of call records.
// For any other run, such as "", it keeps nothing.
func New(cfg *config.Config, run string) (*Reader, error) {
	r := &Reader{Note: func(string) {}, config: cfg.Reader}
	if info, err := os.Stat(run); err == nil && info.IsDir() {
		r.path = filepath.Join(run, "readings.json")
	} else if target, _ := filepath.EvalSymlinks(run); err == nil && info.Mode().IsRegular() && target != "" {
		r.path = target + ".readings.json"
	}
	var err error
	r.redactor, err = cfg.Redactor()
	return r, err
}

// Asking asks the config's model, unless its reading is stored. With no model,
// it takes whichever reading was used last, or else the built-in reader's.
func (r *Reader) Asking(ctx context.Context) score.Reader {
	return func(answer string, h *evidence.History) ([]statement.Statement, error) {
		file, err := r.load()
		if err != nil {
			return nil, err
		} else if r.config == nil && file.Readings == nil {
			return reader.Read(answer, h), nil
		}
		material, err := r.material(answer, h)
		wanted := reading{Sent: digest(material)}
		if c := r.config; c != nil {
			wanted.Reader, wanted.Setup = c.Name(), digest(fmt.Sprintf("%q %q %q", c.URL, c.Model, c.Command))
		}
		for i, stored := range slices.Backward(file.Readings) {
			if stored.Sent != wanted.Sent || r.config != nil && stored.Setup != wanted.Setup {
				continue
			}
			if r.config == nil {
				r.Note(fmt.Sprintf("Using the stored reading of %s. For the built-in reader, delete %s.", stored.Reader, r.path))
			} else if i < len(file.Readings)-1 {
				r.keep(file, stored)
			}
			return stored.Statements, nil
		}
		if r.config == nil {
			return reader.Read(answer, h), nil
		}
		reply := ""
		if err == nil {
			reply, err = r.ask(ctx, instructions+material+reminder)
		}
		return r.accept(wanted, reply, err, answer, h)
	}
}

// Taking takes a reply that the user got from a model.
func (r *Reader) Taking(reply string) score.Reader {
	return func(answer string, h *evidence.History) ([]statement.Statement, error) {
		material, err := r.material(answer, h)
		return r.accept(reading{Sent: digest(material), Reader: "--reading"}, reply, err, answer, h)
	}
}

// accept stores a usable reply. A failure is not stored, so the next scoring asks again.
func (r *Reader) accept(read reading, reply string, failure error, answer string, h *evidence.History) ([]statement.Statement, error) {
	if failure == nil {
		read.Statements, failure = parse(reply, r.redactor.Text(answer), h)
	}
	if failure != nil {
		return nil, errors.New(r.redactor.Text(fmt.Sprintf("the reader (%s) failed: %v", read.Reader, failure)))
	}
	file, err := r.load()
	if err != nil {
		return nil, err
	}
	r.keep(file, read)
	return read.Statements, nil
}

func (r *Reader) load() (readingsFile, error) {
	file, err := fileio.ReadJSON[readingsFile](r.path, "file of readings", version)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	return file, err
}

func (r *Reader) keep(file readingsFile, read reading) {
	if r.path == "" {
		return
	}
	others := slices.DeleteFunc(file.Readings, func(old reading) bool { return old.Sent == read.Sent && old.Setup == read.Setup })
	if err := fileio.WriteJSON(r.path, readingsFile{version, append(others, read)}); err != nil {
		r.Note("The reading was not stored: " + err.Error())
	}
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
