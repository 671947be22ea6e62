package script

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const trialDir = "{trial_dir}"

// reference matches {result.CALL} and {result.CALL.PATH}, where CALL is a tool or a call's number.
var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{result\.([^{}]+)\}`) })

// values are what references can stand for.
type values struct {
	dir string
	// results are those that succeeded, in order.
	results []result
}

// A missingValue is a value that a tool's result should have had.
type missingValue struct{ tool string }

func (m *missingValue) Error() string { return "the result of " + m.tool + " lacks a value" }

// pathAfter returns the rest of a reference, if that is to this call.
func pathAfter(ref, tool string, number int) (path string, found bool) {
	for _, name := range []string{tool, strconv.Itoa(number)} {
		if rest, found := strings.CutPrefix(ref+".", name+"."); found {
			return strings.TrimSuffix(rest, "."), true
		}
	}
	return "", false
}

// lookUp returns the JSON that a reference names in the latest result that it can mean.
func (v values) lookUp(ref string) ([]byte, error) {
	for _, r := range slices.Backward(v.results) {
		path, found := pathAfter(ref, r.tool, r.number)
		if !found {
			continue
		}
		if path == "" {
			return rawjson.Quote(r.text), nil
		}
		for _, data := range [][]byte{[]byte(r.text), r.structured} {
			if !rawjson.Valid(data) {
				continue
			}
			if raw := rawjson.Get(data, path).Raw; raw != "" && raw != "null" {
				return []byte(raw), nil
			}
		}
		return nil, &missingValue{r.tool}
	}
	return nil, fmt.Errorf("{result.%s} needs a result that the agent didn't send with the conversation", ref)
}

func (v values) inText(text string) (filled string, err error) {
	return reference().ReplaceAllStringFunc(strings.ReplaceAll(text, trialDir, v.dir), func(match string) string {
		raw, problem := v.lookUp(reference().FindStringSubmatch(match)[1])
		err = cmp.Or(err, problem)
		return payload.AsText(raw)
	}), err
}

// inArguments fills in each string. One that is nothing but a reference takes the type of its value.
func (v values) inArguments(arguments []byte) (filled string, err error) {
	if len(arguments) == 0 {
		return "{}", nil
	}
	return string(rawjson.MapScalars(arguments, func(_ string, raw []byte) []byte {
		text, problem := rawjson.Text(raw), error(nil)
		if match := reference().FindStringSubmatch(text); match != nil && match[0] == text {
			raw, problem = v.lookUp(match[1])
		} else if match != nil || strings.Contains(text, trialDir) {
			text, problem = v.inText(text)
			raw = rawjson.Quote(text)
		}
		err = cmp.Or(err, problem)
		return raw
	})), err
}

// Check reports the first reference that no earlier call can fill. A script may use the tools of the
// others, which earlier turns may have called.
func Check(scripts []Script) error {
	for i, s := range scripts {
		var others []string
		for _, other := range slices.Concat(scripts[:i], scripts[i+1:]) {
			others = append(others, toolsOf(other.Calls)...)
		}
		for n, c := range s.Calls {
			var texts []string
			rawjson.Walk(c.Arguments, nil, func(_ string, value []byte) { texts = append(texts, rawjson.Text(value)) })
			if err := checkText(strings.Join(texts, "\n"), s.Calls[:n], others); err != nil {
				return err
			}
		}
		if err := checkText(s.Answer, s.Calls, others); err != nil {
			return err
		}
	}
	return nil
}

func checkText(text string, earlier []Call, others []string) error {
	tools := slices.Concat(toolsOf(earlier), others)
	for _, match := range reference().FindAllStringSubmatch(text, -1) {
		name, _, _ := strings.Cut(match[1], ".")
		number, _ := strconv.Atoi(name)
		isNamed := func(tool string) bool { return strings.HasPrefix(match[1]+".", tool+".") }
		if (number < 1 || number > len(earlier)) && !slices.ContainsFunc(tools, isNamed) {
			return fmt.Errorf("%s names no earlier call%s", match[0], names.DidYouMean(name, tools))
		}
	}
	return nil
}

func toolsOf(calls []Call) (tools []string) {
	for _, c := range calls {
		tools = append(tools, c.Tool)
	}
	return tools
}
