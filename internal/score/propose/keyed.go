package propose

import (
	"cmp"
	"fmt"
	"slices"
)

func onceRules(t *tool) (rules []Candidate) {
	if t.idempotent {
		return nil
	}
	for _, key := range t.keys() {
		rules = append(rules, newCandidate(Once, t, []string{key},
			fmt.Sprintf("%s takes effect at most once for each %s", t.label(), cmp.Or(entityName(key), key)), onceCheck(t, key),
			evidenceOf(fmt.Sprintf("%s is a write, is not marked idempotent, and takes %s", t.label(), key), t.usesWith(key))))
	}
	return rules
}

// A link is a read tool and a write tool that were called for the same entities.
type link struct {
	read, write       *tool
	readKey, writeKey string
	episodes          []*episode
	// writeWithoutRead is set if some write came with no read before it.
	writeWithoutRead bool
}

// An episode is the writes for one key in one run, and the reads before the last of them.
type episode struct {
	key           string
	reads, writes []use
}

func linkedRules(write *tool, tools []*tool) (rules []Candidate) {
	for _, writeKey := range write.keys() {
		for _, read := range tools {
			if read.write || len(read.uses) == 0 {
				continue
			}
			for _, readKey := range read.keys() {
				if l := newLink(read, readKey, write, writeKey); l.isPlausible() {
					rules = slices.Concat(rules, capRules(l), afterRules(l))
				}
			}
		}
	}
	return rules
}

func newLink(read *tool, readKey string, write *tool, writeKey string) link {
	type place struct {
		run int
		key string
	}
	l, byPlace := link{read: read, write: write, readKey: readKey, writeKey: writeKey}, map[place]*episode{}
	for _, u := range write.usesWith(writeKey) {
		at := place{u.run, u.key(writeKey)}
		if byPlace[at] == nil {
			byPlace[at] = &episode{key: at.key}
			l.episodes = append(l.episodes, byPlace[at])
		}
		byPlace[at].writes = append(byPlace[at].writes, u)
	}
	for _, u := range read.usesWith(readKey) {
		if e := byPlace[place{u.run, u.key(readKey)}]; e != nil && u.Seq < e.writes[len(e.writes)-1].Seq {
			e.reads = append(e.reads, u)
		}
	}
	l.writeWithoutRead = slices.ContainsFunc(l.episodes, func(e *episode) bool { return e.reads == nil || e.reads[0].Seq > e.writes[0].Seq })
	l.episodes = slices.DeleteFunc(l.episodes, func(e *episode) bool { return e.reads == nil })
	return l
}

// isPlausible reports whether the two keys identify the same entity. Keys with different names need
// more evidence, since a customer and an order may both be number 1.
func (l link) isPlausible() bool {
	const minDistinctKeys = 3
	keys := map[string]bool{}
	for _, e := range l.episodes {
		keys[e.key] = true
	}
	return len(keys) >= minDistinctKeys || len(keys) > 0 && sameEntity(l.read, l.readKey, l.write, l.writeKey)
}

func (l link) entity() string {
	return cmp.Or(entityName(l.writeKey), entityName(l.readKey), l.writeKey)
}

func (l link) idParts(more ...string) []string {
	return append([]string{l.writeKey, l.read.label(), l.readKey}, more...)
}

func afterRules(l link) []Candidate {
	if l.writeWithoutRead || len(l.episodes) < 2 {
		return nil
	}
	return []Candidate{newCandidate(After, l.write, l.idParts(),
		fmt.Sprintf("%s comes only after %s for the same %s", l.write.label(), l.read.label(), l.entity()), afterCheck(l),
		evidenceOf(l.read.label()+" always came first", l.write.usesWith(l.writeKey)))}
}
