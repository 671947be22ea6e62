package term

import "fmt"

// Count returns a number with its noun, as in "1 call" and "2 calls".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Size returns a number of bytes for people, as in "512 B" and "1.5 MB".
func Size(bytes int64) string {
	size, text := float64(bytes), fmt.Sprintf("%d B", bytes)
	for _, unit := range []string{"kB", "MB", "GB", "TB"} {
		if size < 999.95 {
			break
		}
		size /= 1000
		text = fmt.Sprintf("%.1f %s", size, unit)
	}
	return text
}
