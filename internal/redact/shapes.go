package redact

import "strings"

const (
	rulePrivateKey = "private_key"
	pemBegin       = "-----BEGIN "
)

// A vendor's keys are a prefix, then at least so many bytes of these kinds.
type vendor struct {
	rule, prefixes string
	kinds          class
	minLength      int
}

func vendorsStartingWith(first byte) []vendor {
	switch first {
	case 'A':
		return []vendor{{"aws", "AKIA ASIA ABIA ACCA", upper | digit, 16}, {"google", "AIza", word, 35}}
	case 's':
		return []vendor{{"stripe", "sk_live_ sk_test_", alnum, 10}, {"anthropic", "sk-ant-", word, 16}, {"openai", "sk-", word, 20}}
	case 'r', 'w':
		return []vendor{{"stripe", "rk_live_ rk_test_ whsec_", alnum, 10}}
	case 'g':
		return []vendor{{"github", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", word, 20}, {"gitlab", "glpat-", word, 20}, {"groq", "gsk_", alnum, 40}}
	case 'x':
		return []vendor{{"slack", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xoxd- xapp-", word, 11}}
	case 'h':
		return []vendor{{"huggingface", "hf_", alnum, 30}}
	case 'n':
		return []vendor{{"npm", "npm_", alnum, 36}}
	default:
		return nil
	}
}

// matchShape returns the rule and the length of the secret that text begins with,
// where its form alone gives it away.
func matchShape(text string) (rule string, n int) {
	if len(text) < minShapeLength {
		return "", 0
	}
	if n := jwtLength(text); n > 0 {
		return "jwt", n
	}
	if n := privateKeyLength(text); n > 0 {
		return rulePrivateKey, n
	}
	for _, v := range vendorsStartingWith(text[0]) {
		for prefix := range strings.SplitSeq(v.prefixes, " ") {
			if !strings.HasPrefix(text, prefix) {
				continue
			}
			end := span(text, len(prefix), v.kinds)
			body := text[len(prefix):end]
			isWordy := v.rule == "openai" && kindsIn(body)&(upper|digit) == 0 && strings.Count(body, "-") > 1
			isLonger := v.rule == "aws" && (len(body) > v.minLength || is(at(text, end), lower))
			if len(body) >= v.minLength && !isWordy && !isLonger {
				return v.rule, end
			}
		}
	}
	return "", 0
}

func jwtLength(text string) int {
	if !strings.HasPrefix(text, "eyJ") {
		return 0
	}
	end, parts := span(text, 0, word), 1
	if at(text, end) != '.' {
		return 0
	}
	payloadIsJSON := strings.HasPrefix(text[end+1:], "eyJ")
	// An encrypted token has five parts, of which the second may be empty.
	for at(text, end) == '.' && parts < 5 && (is(at(text, end+1), word) || parts == 1) && (parts < 3 || !payloadIsJSON) {
		end, parts = span(text, end+1, word), parts+1
	}
	if parts >= 3 || payloadIsJSON {
		return end
	}
	return 0
}

// privateKeyLength measures a PEM private key, which may have been cut short.
func privateKeyLength(text string) int {
	const dashes, longestLabel, longestBlock = "-----", 64, 16 << 10
	if !strings.HasPrefix(text, pemBegin) {
		return 0
	}
	label, _, closed := strings.Cut(text[len(pemBegin):min(len(text), longestLabel)], dashes)
	if !closed || !strings.Contains(label, "PRIVATE KEY") {
		return 0
	}
	body, footer := len(pemBegin)+len(label)+len(dashes), "-----END "+label+dashes
	window := text[:min(len(text), longestBlock)]
	if n := strings.Index(window[body:], footer); n >= 0 && !strings.Contains(window[body:body+n], `"`) {
		return body + n + len(footer)
	}
	end := body
	for i := body; is(at(text, i), base64) || strings.IndexByte("=\r\n\\", at(text, i)) >= 0 || i == body && at(text, i) == ' '; i++ {
		if is(text[i], base64) || text[i] == '=' {
			end = i + 1
		}
	}
	if end-body < minShapeLength {
		return 0
	}
	return end
}
