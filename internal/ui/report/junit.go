package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
)

type junitCounts struct {
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     float64 `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	Time    string     `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a test case for each case. A result that has no verdict or was
// interrupted has an error besides, so that no viewer shows it as green or whole.
func WriteJUnit(out io.Writer, r *experiment.Result) error {
	suite := junitSuite{Name: "toolfault " + string(r.Kind)}
	for _, c := range r.Cases {
		seconds, note := 0.0, &junitNote{Message: Verdicts(c), Text: failureDetails(c)}
		for _, t := range c.Trials {
			seconds += t.Seconds
		}
		test := junitCase{Class: c.Task, Name: c.Name, Time: fmt.Sprintf("%.3f", seconds)}
		switch c.Outcome {
		case experiment.Passed:
		case experiment.Failed:
			test.Failure = note
			suite.Failures++
		case experiment.Undecided, experiment.NotExercised, experiment.Covered:
			note.Message, test.Skipped = Words(c.Outcome)+": "+note.Message, note
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, test)
	}
	if r.Outcome == experiment.Undecided || r.Interrupted {
		suite.Cases = append(suite.Cases, junitCase{Class: "toolfault", Name: "gate", Time: "0", Error: &junitNote{Message: r.Reason}})
		suite.Errors++
	}
	suite.Time = r.Seconds
	return suite.write(out)
}

func (suite junitSuite) write(out io.Writer) error {
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(junitSuites{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, text)
	}
	return err
}

func failureDetails(c experiment.Case) string {
	var text strings.Builder
	for _, t := range c.Trials {
		if !t.Fails && t.Reason == "" {
			continue
		}
		fmt.Fprintf(&text, "seed %d: %s %s\n", t.Seed, t.Verdict, oneLine(t.Reason))
		for _, f := range t.Findings {
			fmt.Fprintln(&text, strings.TrimRight(fmt.Sprintf("  %s: %s. %s", f.Kind, oneLine(f.Detail), f.Fix), " "))
		}
		fmt.Fprintf(&text, "  %s\n", t.Dir)
	}
	return text.String()
}
