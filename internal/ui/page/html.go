package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"strings"

	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/internal/ui/term"
)

//go:embed page.html
var pageTemplate string

//go:embed page.css
var pageStyle string

// HTML returns the report as one page that needs no other file and no script.
func (r *Report) HTML() (string, error) {
	page, err := template.New("page").Funcs(template.FuncMap{"words": report.Words[string], "count": term.Count, "plain": plain}).Parse(pageTemplate)
	if err != nil {
		return "", err
	}
	// The policy refers to the style by its digest, so the line endings of a checkout must not affect
	// it.
	style := sanitize(PaletteCSS + pageStyle)
	var text strings.Builder
	err = page.Execute(&text, struct {
		*Report
		Style  template.CSS
		Policy string
	}{r, template.CSS(style), "default-src 'none'; style-src " + PolicySource(style) + "; base-uri 'none'; form-action 'none'"})
	return sanitize(text.String()), err
}

// PolicySource is how a content security policy allows an inline style or script.
func PolicySource(text string) string {
	digest := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
}
