package exchange

import (
	"hash/maphash"
	"net/http"
)

// A requestKey is all that a cancellation has in common with its request.
type requestKey struct {
	session, id string
	// sessionless is set for HTTP with no session. Every client numbers its own
	// requests, so the key may then fit those of several.
	sessionless bool
	// client holds the headers that may tell such clients apart.
	client string
}

func keyOf(header http.Header, id string) requestKey {
	key := requestKey{session: SessionOf(header), id: id}
	if header != nil && key.session == "" {
		key.sessionless, key.client = true, header.Get("User-Agent")+"\n"+header.Get("Authorization")
	}
	return key
}

// maxRememberedKeys bounds each of the two generations of keyUses.
const maxRememberedKeys = 1 << 16

// keyUses remembers which keys have been used more than once. It outlasts the
// requests, because a cancellation may come after its own has been answered.
type keyUses struct {
	seed maphash.Seed
	// These map a key's hash to whether it was reused.
	recent, older map[uint64]bool
}

func (u *keyUses) add(key requestKey) {
	if u.recent == nil {
		u.seed, u.recent = maphash.MakeSeed(), map[uint64]bool{}
	}
	if len(u.recent) >= maxRememberedKeys {
		u.recent, u.older = map[uint64]bool{}, u.recent
	}
	hash := maphash.Comparable(u.seed, key)
	_, isRecent := u.recent[hash]
	_, isOlder := u.older[hash]
	u.recent[hash] = isRecent || isOlder
}

func (u *keyUses) reused(key requestKey) bool {
	if u.recent == nil {
		return false
	}
	hash := maphash.Comparable(u.seed, key)
	return u.recent[hash] || u.older[hash]
}
