// Package palette holds the colours that the report and the debug page share.
package palette

import _ "embed"

// CSS goes before a page's own style.
//
//go:embed palette.css
var CSS string
