package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/reader/model"
	"github.com/toolfault/toolfault/internal/score/statement"
	"github.com/toolfault/toolfault/internal/ui/report"
)

func (s *scoreCommand) measure(cfg *config.Config) error {
	data, err := s.readInput("--cases", s.cases)
	if err != nil {
		return err
	}
	text, err := fileio.DecodeText(data)
	if err != nil {
		return fmt.Errorf("%s: %w", s.cases, err)
	}
	readers, err := s.caseReaders(cfg)
	if err != nil {
		return err
	}
	accuracy, err := score.Measure(s.cases, []byte(text), readers)
	if err != nil || s.readerPrompt {
		return err
	}
	if s.asJSON {
		return writeJSON(s.OutOrStdout(), accuracy)
	}
	return report.WriteAccuracy(s.OutOrStdout(), accuracy)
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
	return newEncoder(s.OutOrStdout()).Encode(map[string]string{"id": id, "prompt": prompt})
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
