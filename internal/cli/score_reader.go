package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/reader/model"
	"github.com/toolfault/toolfault/internal/score/statement"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// chooseReader sets the reader of a run's answer. A reply from --reading is to the
// prompt that --reader-prompt prints, which is that of the last words.
func (s *scoreCommand) chooseReader(in *score.Input, cfg *config.Config, path string) error {
	reader, err := model.New(cfg, path)
	if err != nil {
		return err
	}
	reader.Note = func(note string) { s.PrintErrln(term.Clean(note)) }
	asking, last, calls := reader.Asking(s.Context()), in.Answer, len(in.History.Calls)
	in.Reader = asking
	if s.reading == "" {
		return nil
	} else if strings.TrimSpace(last) == "" {
		return errors.New("--reading needs the answer that was read; give it with --answer")
	}
	reply, err := s.readReading()
	in.Reader = func(answer string, h *evidence.History) ([]statement.Statement, error) {
		if answer == last && len(h.Calls) == calls {
			return reader.Taking(reply)(answer, h)
		}
		return asking(answer, h)
	}
	return err
}

func (s *scoreCommand) readReading() (string, error) {
	if s.reading == "-" && (s.answer == "-" || s.prompt == "-" || s.cases == "-") {
		return "", errors.New("--reading can't be stdin when another input is")
	}
	data, err := s.readInput("--reading", s.reading)
	if err != nil {
		return "", err
	}
	text, err := fileio.DecodeText(data)
	if err != nil {
		return "", fmt.Errorf("--reading %s: %w", s.reading, err)
	}
	return text, nil
}

func (s *scoreCommand) printPrompt(path string, cfg *config.Config) error {
	in, err := s.gather(path, cfg)
	if err != nil {
		return err
	} else if strings.TrimSpace(in.Answer) == "" {
		return errors.New("there is no answer to read; give it with --answer")
	}
	reader, err := model.New(cfg, "")
	if err != nil {
		return err
	}
	prompt, err := reader.Prompt(in.Answer, in.History)
	if err == nil {
		_, err = io.WriteString(s.OutOrStdout(), prompt)
	}
	return err
}
