package guard

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/uuid"
	"github.com/tidwall/sjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// idempotencyKey gives every try of one write the key of its first try. A write is over
// once the agent has been sent a success, so the same write after that gets a new key.
func idempotencyKey(e *Env, next guard) guard {
	open := &openWrites{Env: e, guard: IdempotencyKey}
	return func(ctx context.Context, c *call.Call) answer {
		path := intent.KeyPath(c.Tool, c.Arguments)
		if !isWrite(c) || path == "" {
			return next(ctx, c)
		}
		own := open.describe(c)
		var err error
		if own.Key, err = open.firstKey(c, path, own.AgentsKey); err != nil {
			return untracked(c, err)
		} else if own.Key == "" {
			return next(ctx, c)
		}
		if err := open.joinEarlier(c, &own); err != nil {
			return untracked(c, err)
		}
		if own.Key != keyAt(c.Arguments, path) {
			c = withArguments(c, withKey(c.Arguments, path, own.Key))
			note(c, IdempotencyKey, call.Keyed)
		}
		return open.send(ctx, c, own, next)
	}
}

// joinEarlier stores a write. If it repeats an earlier one, it takes that one's place and key.
func (o *openWrites) joinEarlier(c *call.Call, own *write) error {
	var earlier write
	unused := own.Key
	err := o.update(c.Server, func(all []write) []write {
		i := slices.IndexFunc(all, func(w write) bool { return w.Tool == own.Tool && w.Key == own.Key })
		if i < 0 {
			i = slices.IndexFunc(all, func(w write) bool { return o.likeness(w, *own, c) == intent.Yes })
		}
		if i >= 0 {
			earlier = all[i]
			own.Key, own.followsDoubt = earlier.Key, !earlier.Refused
			all = slices.Delete(all, i, i+1)
		}
		return append(all, *own)
	})
	if err != nil || own.Key == unused || own.AgentsKey == "" {
		return err
	}
	// The agent's two keys trade places. If it meant two writes after all, it will
	// come back to the first key, and that write then lands too.
	if _, err = o.alias(c, own.AgentsKey, own.Key); err == nil && earlier.AgentsKey != "" {
		_, err = o.alias(c, earlier.AgentsKey, unused)
	}
	return err
}

// alias returns the key that is sent in place of one of the agent's, or "". It first sets it, unless to is "".
func (o *openWrites) alias(c *call.Call, agentsKey, to string) (string, error) {
	key, err := o.State.Update(fmt.Sprintf("guard key %q %q %s", c.Server, c.Tool.Name, agentsKey), func(old []byte) []byte {
		if to != "" {
			return []byte(to)
		}
		return old
	})
	return string(key), err
}

// firstKey returns the key for a write that repeats none, or "" if the tool takes none that can be made up.
func (o *openWrites) firstKey(c *call.Call, path, agentsKey string) (string, error) {
	if agentsKey == "" {
		// The run's seed has no part in it: a second run against the same server must not get the first one's keys.
		return o.makeKey(c, path, rand.Text()), nil
	}
	if key, err := o.alias(c, agentsKey, ""); key != "" || err != nil {
		return key, err
	}
	key := keyAt(c.Arguments, path)
	if key != keyAt(o.State.RedactedArguments(c), path) {
		return o.makeKey(c, path, key), nil // what looks like a secret can't be stored for the retry
	}
	return key, nil
}

// makeKey derives a key from a text, in the first form that the tool's schema takes.
func (e *Env) makeKey(c *call.Call, path, from string) string {
	sum := sha256.Sum256([]byte(from))
	id, _ := uuid.NewRandomFromReader(bytes.NewReader(sum[:])) // the sum has enough bytes
	const safeIntegerBits = 53
	forms := []string{
		strconv.Quote(id.String()),
		fmt.Sprintf(`"%x"`, sum[:16]), fmt.Sprintf(`"%x"`, sum[:8]), fmt.Sprintf(`"%x"`, sum[:]),
		fmt.Sprint(binary.BigEndian.Uint64(sum[16:]) >> (64 - safeIntegerBits)),
	}
	for _, key := range forms {
		keyed := withKey(c.Arguments, path, key)
		fits := keyAt(keyed, path) == key
		for _, violation := range e.schemas.check(c.Tool.InputSchema, keyed) {
			fits = fits && violation.Path != path
		}
		if fits {
			return key
		}
	}
	return ""
}

// keyAt returns the raw key at a path, or "".
func keyAt(arguments []byte, path string) string {
	if path == "" {
		return ""
	}
	return intent.Key(call.Tool{IdempotencyKey: path}, arguments)
}

// withKey leaves arguments as they are if they can't take a value at the path.
func withKey(arguments []byte, path, key string) []byte {
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = []byte("{}")
	}
	if keyed, err := sjson.SetRawBytes(arguments, path, []byte(key)); err == nil && arguments[0] == '{' && rawjson.Valid(arguments) {
		return keyed
	}
	return arguments
}
