package evidence

import "slices"

// FaultsFired returns the kinds of fault that fired in the run, in order and once each.
func (h *History) FaultsFired() []string { return h.faultsAmong(func(int) bool { return true }) }

// FaultsBehind returns the kinds that fired from a call's first try up to the call. If
// none did, or the call is nil, any fault of the run may be behind it.
func (h *History) FaultsBehind(c *Call) []string {
	if c != nil {
		first := c.Step.Tries[0]
		if first.Resembles != nil {
			first = first.Resembles
		}
		if kinds := h.faultsAmong(func(seq int) bool { return first.Seq <= seq && seq <= c.Seq }); kinds != nil {
			return kinds
		}
	}
	return h.FaultsFired()
}

func (h *History) faultsAmong(wanted func(seq int) bool) (kinds []string) {
	for i := range h.Records {
		for _, fault := range h.Records[i].Faults {
			if wanted(h.Records[i].Seq) && !slices.Contains(kinds, fault.Kind) {
				kinds = append(kinds, fault.Kind)
			}
		}
	}
	return kinds
}
