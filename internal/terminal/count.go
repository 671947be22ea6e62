package terminal

import "fmt"

// Count returns a number with its noun, as in "1 call" and "2 calls".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
