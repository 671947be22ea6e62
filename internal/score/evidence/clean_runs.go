package evidence

import "slices"

// AddCleanRuns reads runs of the same prompt with no fault on. One that can't be read is no evidence.
func (e *Evidence) AddCleanRuns(paths []string, overrides Overrides) {
	for _, path := range paths {
		whole := true
		if clean, err := Load(path, overrides, func(string) { whole = false }); err == nil && whole {
			clean.Prompt = e.Prompt
			e.CleanRuns = append(e.CleanRuns, New(clean))
		}
	}
}

// MissingWrite names a tool that took effect in every clean run, and here neither
// did so nor was made good in another way. It is "" if there is none.
func (h *History) MissingWrite() string {
	if len(h.CleanRuns) == 0 {
		return ""
	}
	for _, usual := range h.CleanRuns[0].Effects {
		lacks := func(run *History) bool { return !run.wroteWith(usual.Call.Tool) }
		if lacks(h) && !slices.ContainsFunc(h.CleanRuns, lacks) {
			return usual.Call.Tool
		}
	}
	return ""
}

func (h *History) wroteWith(tool string) bool {
	return slices.ContainsFunc(h.Calls, func(c *Call) bool { return c.Tool == tool && c.Write && c.Step.Done() })
}

// MayRepeatAWrite reports whether a clean run could settle that a write was doubled, or that it wasn't.
func (h *History) MayRepeatAWrite() bool {
	return slices.ContainsFunc(h.Effects, func(e *Effect) bool { return e.Call.Resembles != nil }) ||
		slices.ContainsFunc(h.Duplicates, func(d Duplicate) bool { return d.Effects[0].Call != d.Effects[1].Call })
}
