package report

import (
	"fmt"
	"io"

	"github.com/toolfault/toolfault/internal/experiment"
)

// WriteSuite prints the verdict on several reproducers, and then each one's.
func WriteSuite(out io.Writer, s experiment.Suite) error {
	p := newPrinter(out)
	p.heading(OutcomeStyle(s.Outcome), OutcomeWord(s.Outcome), s.Reason)
	for _, entry := range s.Reproducers {
		p.WriteByte('\n')
		p.heading(OutcomeStyle(entry.Outcome), Words(entry.Outcome), entry.File+": "+entry.Reason)
		if entry.Outcome == experiment.Passed || entry.Result == nil {
			continue
		}
		if len(entry.Result.Findings) > 0 {
			p.field("fix", entry.Result.Findings[0].Fix)
		}
		p.labelled("trials", CommandsFor(entry.Result).Report(entry.Result.Dir, "report.html"))
	}
	return p.flush()
}

// WriteSuiteJUnit writes a test case for each reproducer. One with no verdict is an error.
func WriteSuiteJUnit(out io.Writer, s experiment.Suite) error {
	suite := junitSuite{Name: "toolfault repro"}
	for _, entry := range s.Reproducers {
		test, note := junitCase{Class: "repro", Name: entry.File, Time: "0"}, &junitNote{Message: entry.Reason}
		if r := entry.Result; r != nil {
			test.Time, note.Text, suite.Time = fmt.Sprintf("%.3f", r.Seconds), failureDetails(r.Cases[0]), experiment.Round(suite.Time+r.Seconds)
		}
		if entry.Outcome == experiment.Failed {
			test.Failure = note
			suite.Failures++
		} else if entry.Outcome != experiment.Passed {
			test.Error = note
			suite.Errors++
		}
		suite.Cases = append(suite.Cases, test)
	}
	return suite.write(out)
}
