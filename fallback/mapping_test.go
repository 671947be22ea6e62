package fallback

import (
	"testing"

	"github.com/toolfault/toolfault/internal/mcp/wire"
)

func TestArgumentsAreMappedAndTheRestKeptWhereWanted(t *testing.T) {
	mapping := Mapping{Arguments: map[string]string{"location": "place.city", "units": "missing"}}
	got := mapping.apply([]byte(`{"place":{"city":"Lisbon"},"days":1.0,"debug":true}`), []byte(`{"properties":{"days":{}}}`))
	if want := `{"location":"Lisbon","days":1.0}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASecondarysToolsAreDescribedAsThePrimarys(t *testing.T) {
	rules := Rules{Tools: map[string]Mapping{"get_weather": {Name: "forecast", Arguments: map[string]string{"location": "city"}}}}
	for tool, want := range map[string]string{
		`{"name":"forecast","x":1.0,"inputSchema":{"properties":{"location":{"type":"string"},"days":{}},"required":["location"]}}`: `[{"name":"get_weather","x":1.0,"inputSchema":{"properties":{"city":{"type":"string"},"days":{}},"required":["city"]}}]`,
		`{"name":"other"}`:       `[{"name":"other"}]`,
		`{"name":"get_weather"}`: `[]`, // that name leads to forecast
	} {
		if got := wire.Array(rules.AsPrimary([]byte(tool))); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
