package value

import "testing"

func TestDerives(t *testing.T) {
	var known Set
	known.AddText(`{"cents":28900,"revenue":552000,"celsius":20,"page":1}`)
	for text, want := range map[string]bool{
		"289.00": true, "55.2": true, "68": true, "580,900": true,
		// Read as 1.290, it is rounded to three places, and so is not 1.
		"1,290": false, "731.45": false,
	} {
		if got := known.Derives(Find(text)[0]); got != want {
			t.Errorf("%s follows: %v, want %v", text, got, want)
		}
	}
}
