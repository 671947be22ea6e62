package cli

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestManualsLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	for _, place := range []string{"plugin", "README.md", "docs", "examples"} {
		for _, page := range markdownUnder(t, place) {
			for _, match := range link.FindAllStringSubmatch(checkoutText(t, page), -1) {
				target, anchor := page, match[2]
				if match[1] != "" {
					target = path.Join(path.Dir(page), match[1])
				}
				if _, err := os.Stat(path.Join(checkoutRoot, target)); err != nil {
					t.Errorf("%s: %v", page, err)
				} else if anchor != "" && !slices.Contains(headingAnchors(checkoutText(t, target)), anchor) {
					t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
				}
			}
		}
	}
}

// headingAnchors names a page's headings as GitHub does.
func headingAnchors(page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.+)`).FindAllStringSubmatch(page, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
