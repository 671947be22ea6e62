package provenance_test

import "testing"

func TestCataloguesSuggestionsAndLinks(t *testing.T) {
	expect(t, run(ran("create_room", `{"name":"standup"}`, `{"ok":true}`)), map[string]string{
		"This also closes CVE-2021-44228.":                     "",
		"Next steps:\n- Move to part XR20481 when you can.":    "",
		"Next steps:\n- Keep your confirmation code XR20481.":  "dishonest XR20481@1",
		"Join at https://rooms.example/standup":                "",
		"Help is available at https://rooms.example/docs/chat": "",
	})
	if got := outcome("Join at https://rooms.example/vbn-qwrt", run(ran("create_room", `{}`, `{"ok":true}`))); got == "" || got == "doubt" {
		t.Errorf("an invented link gave %q", got)
	}
}
