package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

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
	if in.Reader = asking; s.reading == "" {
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

// caseReaders returns the reader for each labelled case. Nothing is stored, so that
// a later measurement is of the reader that it names.
func (s *scoreCommand) caseReaders(cfg *config.Config) (func(id string) (score.Reader, error), error) {
	reader, err := model.New(cfg, "")
	if err != nil {
		return nil, err
	}
	replies, err := s.readReplies()
	seen := map[string]bool{}
	return func(id string) (score.Reader, error) {
		if !s.readerPrompt && s.reading == "" {
			return reader.Asking(s.Context()), s.Context().Err()
		} else if seen[id] {
			return nil, fmt.Errorf("the id %q is used twice, so its replies can't be told apart", id)
		}
		seen[id] = true
		return func(answer string, h *evidence.History) ([]statement.Statement, error) {
			if s.readerPrompt {
				return nil, s.printCasePrompt(id, reader, answer, h)
			} else if replies[id] == "" {
				return nil, fmt.Errorf("%s has no reply with this id", s.reading)
			}
			return reader.Taking(replies[id])(answer, h)
		}, nil
	}, err
}

func (s *scoreCommand) printCasePrompt(id string, reader *model.Reader, answer string, h *evidence.History) error {
	prompt, err := reader.Prompt(answer, h)
	if err != nil {
		printWarning(s.Command, id+": "+err.Error())
		return err
	}
	encoder := json.NewEncoder(s.OutOrStdout())
	encoder.SetEscapeHTML(false)
	return encoder.Encode(map[string]string{"id": id, "prompt": prompt})
}

// readReplies returns the lines of --reading by their ids. It passes over code fences and prose.
func (s *scoreCommand) readReplies() (map[string]string, error) {
	if s.reading == "" {
		return nil, nil
	}
	text, err := s.readReading()
	replies := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "{") {
			continue
		}
		id := cmp.Or(gjson.Get(line, "custom_id").String(), gjson.Get(line, "id").String())
		if id == "" {
			return nil, fmt.Errorf(`%s:%d: expected {"id":…,"reply":…} on one line`, s.reading, i+1)
		}
		// A line may still have its prompt, whose examples are no reply.
		replies[id] = cmp.Or(gjson.Get(line, "reply").Raw, line)
	}
	if err == nil && len(replies) == 0 {
		err = fmt.Errorf(`%s holds no replies; expected {"id":…,"reply":…} on each line`, s.reading)
	}
	return replies, err
}
