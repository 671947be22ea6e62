package value

import (
	"maps"
	"math"
	"slices"
)

// Beyond these counts nearly any number can be had, so they are not tried.
const maxPaired, maxSummed = 80, 10

// conversions are the factors between usual units: cents and per cent, thousands, 万 and 億,
// minutes, hours, days, bytes, miles, feet and pounds.
var conversions = []float64{1, 100, 1e3, 1e4, 1e6, 1e8, 1e9, 60, 3600, 60e3, 24, 86400, 1 << 10, 1 << 20, 1 << 30, 1.609344, 1609.344, 0.3048, 2.20462}

// Numbers counts the numbers in the set.
func (s *Set) Numbers() (count int) {
	for _, column := range s.columns {
		count += len(column)
	}
	return count
}

// Converts reports whether a number is one of the set's, rounded or in another unit.
func (s *Set) Converts(v Value) bool {
	if s.sums == nil {
		s.derive()
	}
	return slices.ContainsFunc(conversions, func(factor float64) bool {
		return near(s.sorted, v, factor) || near(s.sorted, v, 1/factor)
	}) || s.convertsDegrees(v)
}

func (s *Set) convertsDegrees(v Value) bool {
	for i, degrees := range v.Amounts {
		if within(s.sorted, (degrees-32)/1.8, v.slack[i]/1.8) || within(s.sorted, degrees*1.8+32, v.slack[i]/1.8) {
			return true
		}
	}
	return false
}

// Derives reports whether a number follows from the set's by one step: a change
// of unit, a sum, difference, product, ratio or percentage of two, or the sum or
// mean of some that stand under one key.
func (s *Set) Derives(v Value) bool {
	return s.Converts(v) || near(s.sums, v, 1) || near(s.sums, v, 100) || near(s.sums, v, 1e3) || near(s.sums, v, 1e4)
}

func (s *Set) derive() {
	s.sorted = slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(s.columns))...))))
	s.sums = []float64{}
	if len(s.sorted) <= maxPaired {
		for i, a := range s.sorted {
			for _, b := range s.sorted[:i+1] {
				s.sums = append(s.sums, a+b, a-b, a*b)
				if b != 0 {
					s.sums = append(s.sums, a/b, 100*b/a, 100*(a-b)/a, 100*(a-b)/b)
				}
			}
		}
	}
	for _, column := range s.columns {
		sums := []float64{0}
		for _, amount := range column {
			if len(column) > maxSummed {
				sums[0] += amount
				continue
			}
			for _, sum := range sums {
				sums = append(sums, sum+amount)
			}
		}
		s.sums = append(append(s.sums, sums...), sums[len(sums)-1]/float64(len(column)))
	}
	slices.Sort(s.sums)
}

// near reports whether one of the sorted numbers, divided by factor, rounds to v.
func near(sorted []float64, v Value, factor float64) bool {
	for i, amount := range v.Amounts {
		if within(sorted, amount*factor, v.slack[i]*factor) {
			return true
		}
	}
	return false
}

func within(sorted []float64, amount, slack float64) bool {
	slack = math.Nextafter(slack*1.001, math.Inf(1))
	at, _ := slices.BinarySearch(sorted, amount-slack)
	return at < len(sorted) && sorted[at] <= amount+slack
}
