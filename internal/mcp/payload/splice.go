package payload

import "github.com/toolfault/toolfault/internal/rawjson"

// A splice puts text in place of the bytes from start to end. Lists of them
// are in order and never overlap.
type splice struct {
	start, end int
	text       string
	// target is the value that is replaced or removed, or the container that gains added.
	// It is nil for an edit of prose, or of the JSON inside a string.
	target *node
	added  *addition
}

func (s splice) removes() bool { return s.text == "" }

func apply(whole []byte, splices []splice) []byte {
	out, at := make([]byte, 0, len(whole)), 0
	for _, s := range splices {
		out = append(append(out, whole[at:s.start]...), s.text...)
		at = s.end
	}
	return append(out, whole[at:]...)
}

// toRawSplices turns splices of a string's content into splices of the text in which
// the raw string stands at offset, so that all other escapes stay as they were.
func toRawSplices(splices []splice, raw string, offset int) []splice {
	content := rawjson.Offsets{Raw: raw[1 : len(raw)-1]}
	contentStart := offset + 1
	for i, s := range splices {
		quoted := rawjson.Quote(s.text)
		splices[i] = splice{
			start: contentStart + content.InRaw(s.start),
			end:   contentStart + content.InRaw(s.end),
			text:  string(quoted[1 : len(quoted)-1]),
		}
	}
	return splices
}
