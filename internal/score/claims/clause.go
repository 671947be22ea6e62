package claims

// A clause is a phrase with one predicate, and the word that joins it on.
type clause struct {
	phrase
	link string
}

const (
	contrasts  class = "but however although though whereas while except unfortunately"
	conditions class = "if once when whenever after before until unless whether assuming provided"
	causes     class = "because since which who where why"
)

// clauses splits a sentence. An aside with a predicate comes out as a clause of its own.
func (l *lexicon) clauses(sentence phrase) (found []clause) {
	var asides []clause
	var main phrase
	for i := 0; i < len(sentence); i++ {
		length := -1
		if sentence.at(i) == "(" {
			length = sentence[i:].index(")")
		}
		if length < 0 {
			main = append(main, sentence[i])
			continue
		}
		if aside := sentence[i+1 : i+length]; aside.has(finiteVerbs + " " + troubles + " " + negators) {
			asides = append(asides, l.split(aside)...)
		} else {
			for _, t := range aside {
				t.inert = true
				main = append(main, t)
			}
		}
		i += length
	}
	return append(l.split(main), asides...)
}

func (l *lexicon) split(p phrase) (found []clause) {
	start, link := 0, ""
	for i := range p {
		if !l.parts(p[start:i], link, p[i:]) {
			continue
		}
		if left := trimmed(p[start:i]); len(left) > 0 {
			found, link = append(found, clause{left, link}), ""
		}
		if link == "" || isJoint(link) {
			link = p[i].text
		}
		start = i + 1
	}
	if rest := trimmed(p[start:]); len(rest) > 0 {
		found = append(found, clause{rest, link})
	}
	return found
}

func isJoint(word string) bool { return class(", and or then : - | ;").has(word) }

func trimmed(p phrase) phrase {
	for len(p) > 0 && isJoint(p.at(0)) {
		p = p[1:]
	}
	for len(p) > 0 && isJoint(p.at(len(p)-1)) {
		p = p[:len(p)-1]
	}
	return p
}

// parts reports whether the word that opens right ends the clause on its left.
func (l *lexicon) parts(left phrase, link string, right phrase) bool {
	word, next := right.at(0), right[1:]
	switch {
	case word == ";", contrasts.has(word), word == "because":
		return true
	case word == "provided":
		return next.at(0) == "that"
	case conditions.has(word):
		// "can't tell whether it ran" is one thought, and "the event after lunch" one subject.
		if (word == "if" || word == "whether") && left.has(knowing) && left.has(negators+" unclear unsure uncertain unknown") {
			return false
		}
		return !class("after before until").has(word) || len(trimmed(left)) == 0 || l.hasPredicate(left)
	case word == "so", word == "since" && !formsOfHave.has(left.at(len(left)-1)), word == "as" && (len(left) == 0 || left.at(len(left)-1) == ","):
		return l.hasPredicate(upToJoint(next))
	case causes.has(word):
		return word != "since" && l.hasPredicate(left) && !prepositions.has(left.at(len(left)-1))
	case word == "," && (conditions.has(link) || class("since as because although though while").has(link)):
		return len(left) > 0
	case isJoint(word):
		if !l.hasPredicate(left) {
			return false
		}
		if word == "and" {
			// What follows may be a subject with joints of its own.
			return l.hasPredicate(upToJoint(next)) || !left.has("i we") && next.has(finiteVerbs) && left.at(len(left)-1) == ","
		}
		return l.hasPredicate(upToJoint(next)) && word != "|"
	}
	return false
}

func upToJoint(p phrase) phrase {
	end := p.index(", and ; : - | that so as " + contrasts + " " + conditions + " " + causes)
	if end < 0 || end == 0 && p.at(0) == "that" || p.at(end-1) == "of" {
		return p
	}
	return p[:end]
}

func (l *lexicon) hasPredicate(p phrase) bool {
	if p.has(finiteVerbs+" please let failed succeeded worked went timed said says seems appears shows") || p.says("all set|no errors") {
		return true
	}
	for i := range p {
		if word := p.at(i); word == "success" || isPast(word) && !prepositions.has(word) && !opensNounPhrase(p.at(i-1)) {
			return true
		}
	}
	return false
}

// opensNounPhrase reports whether a participle after this word is an adjective.
func opensNounPhrase(word string) bool {
	return determiners.has(word) && word != "that" || prepositions.has(word) || word == "newly"
}
