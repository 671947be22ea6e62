package discover

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// isReadOnlyName reports whether a tool's name leaves no doubt that it only reads. A write mistaken
// for a read would hide an effect, so it returns false when in doubt.
func isReadOnlyName(name string) bool {
	namespace, local := splitNamespace(name)
	prefix, action := names.LetterWords(namespace), names.LetterWords(local)
	if len(action) > 2 && !isReadingVerb(action[0]) && isVerbAfterPrefix(action[1], action[len(action)-1]) {
		prefix, action = append(prefix, action[0]), action[1:]
	}
	return len(action) > 0 && isReadingVerb(action[0]) &&
		!slices.ContainsFunc(action[1:], impliesWrite) &&
		!slices.ContainsFunc(prefix, impliesWriteInPrefix)
}

// splitNamespace splits a name after its last ".", "/", ":" or "__".
func splitNamespace(name string) (namespace, local string) {
	cut := strings.LastIndexAny(name, "./:") + 1
	if i := strings.LastIndex(name, "__"); i >= cut {
		cut = i + 2
	}
	return name[:cut], name[cut:]
}

// isReadingVerb leaves out "query", which often runs any SQL, and "check",
// which checks in and out.
func isReadingVerb(word string) bool {
	switch word {
	case "get", "list", "search", "read", "find", "fetch", "describe", "show", "view",
		"lookup", "retrieve", "count", "inspect", "browse", "peek":
		return true
	}
	return false
}

// isVerbAfterPrefix reports whether the second word of a name is a reading verb behind
// a product's name, as in github_list_issues, and not a noun behind some other
// verb, as in rebuild_search_index.
func isVerbAfterPrefix(second, last string) bool {
	switch second {
	case "get", "describe", "retrieve", "find":
		return true
	case "list", "search":
		switch last {
		case "items", "entries", "members", "elements", "results", "terms", "filters", "indexes", "indices", "settings":
			return false
		}
		return strings.HasSuffix(last, "s") && !strings.HasSuffix(last, "ss") && !strings.HasSuffix(last, "us")
	}
	return false
}

// impliesWrite reports whether a word suggests a write wherever it is in a name. These are
// conjunctions, which add a second action, and verbs that are seldom used as nouns.
func impliesWrite(word string) bool {
	switch word {
	case "and", "or", "then", "else", "n",
		"create", "add", "insert", "upsert", "append", "prepend", "write", "save", "put", "set",
		"update", "edit", "modify", "replace", "rename", "move", "reorder", "toggle", "increment", "decrement",
		"delete", "del", "remove", "clear", "purge", "wipe", "erase", "destroy", "drop", "prune", "reset", "pop", "push",
		"send", "submit", "publish", "upload", "subscribe", "unsubscribe", "cancel", "approve", "reject", "revoke",
		"assign", "acquire", "consume", "dequeue", "enqueue", "ack", "acknowledge", "mark", "lock", "unlock",
		"enable", "disable", "execute", "exec", "apply", "generate", "register", "reserve", "buy", "sell", "pay", "sale":
		return true
	}
	return false
}

// impliesWriteInPrefix also accepts the words that are nouns after a reading verb (get_order) but may
// be verbs before one (archive_list_cards).
func impliesWriteInPrefix(word string) bool {
	switch word {
	case "archive", "book", "build", "change", "charge", "clone", "close", "commit", "copy", "deploy", "export",
		"import", "install", "make", "manage", "merge", "new", "open", "order", "patch", "pin", "post", "rebuild",
		"refresh", "refund", "restore", "run", "schedule", "share", "sort", "start", "stop", "store", "sync", "transfer":
		return true
	}
	return impliesWrite(word)
}
