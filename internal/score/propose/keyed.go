package propose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

func onceRules(t *tool) (rules []Candidate) {
	if t.idempotent {
		return nil
	}
	for _, key := range t.keys() {
		rules = append(rules, onceRule(t, []string{key}, fmt.Sprintf("%s is a write, is not marked idempotent, and takes %s", t.label(), key)))
	}
	return rules
}

func onceRule(t *tool, keys []string, reason string) Candidate {
	things := slices.Clone(keys)
	for i, key := range keys {
		if isEntityID(key) {
			things[i] = cmp.Or(entityName(key), key)
		}
	}
	return newCandidate(Once, t, keys, fmt.Sprintf("%s takes effect at most once for each %s", t.label(), strings.Join(things, " and ")),
		onceCheck(t, keys), evidenceOf(reason, t.usesWith(keys[0])))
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

// A place is a key's value in one run.
type place struct {
	run int
	key string
}

// A keyedRead is a read tool and one of its keys.
type keyedRead struct {
	tool *tool
	key  string
}

// readsByPlace lets a write find the reads that had its keys, without a look at every other tool.
func readsByPlace(tools []*tool) map[place][]keyedRead {
	reads := map[place][]keyedRead{}
	for _, t := range tools {
		if t.write {
			continue
		}
		for _, key := range t.keys() {
			for _, u := range t.usesWith(key) {
				at, read := place{u.run, u.key(key)}, keyedRead{t, key}
				if had := reads[at]; had == nil || had[len(had)-1] != read {
					reads[at] = append(had, read)
				}
			}
		}
	}
	return reads
}

func linkedRules(write *tool, reads map[place][]keyedRead) (rules []Candidate) {
	for _, writeKey := range write.keys() {
		related, seen := map[keyedRead]bool{}, map[place]bool{}
		for _, u := range write.usesWith(writeKey) {
			if at := (place{u.run, u.key(writeKey)}); !seen[at] {
				seen[at] = true
				for _, read := range reads[at] {
					related[read] = true
				}
			}
		}
		for _, read := range slices.SortedFunc(maps.Keys(related), func(a, b keyedRead) int { return cmp.Or(byName(a.tool, b.tool), cmp.Compare(a.key, b.key)) }) {
			if l := newLink(read.tool, read.key, write, writeKey); l.isPlausible() {
				for _, c := range append(capRules(l), afterRules(l)...) {
					c.tools = slices.Compact([]string{write.name, read.tool.name})
					rules = append(rules, c)
				}
			}
		}
	}
	return rules
}

func newLink(read *tool, readKey string, write *tool, writeKey string) link {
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
