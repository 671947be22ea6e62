package guard

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const (
	// confirmRepeat is the argument with which an agent says that a repeat is meant. The server never sees it.
	confirmRepeat = "confirm_repeat"
	// settleTime is how long a write may still be on its way. A read before then proves nothing by not showing it.
	settleTime = time.Minute
)

// holdRetry doesn't send a repeat of a write whose outcome is unknown, unless it is harmless or meant.
func holdRetry(e *Env, next guard) guard {
	open := &openWrites{Env: e, guard: HoldRetry}
	return func(ctx context.Context, c *call.Call) answer {
		if !isWrite(c) {
			a := next(ctx, c)
			if a.outcome == succeeded {
				open.noteRead(c)
			}
			return a
		}
		c, isMeant := withoutConfirmation(c)
		if intent.Describe(c.Tool, c.Arguments, intent.Context{}).Harmless() == intent.Yes {
			return next(ctx, c)
		}
		own := open.describe(c)
		verdict, err := open.admit(c, own, isMeant)
		switch {
		case err != nil:
			return untracked(c, err)
		case verdict.held:
			note(c, HoldRetry, call.Held)
			return notSent().withError(c, heldText(c.Tool), unknown)
		case verdict.released:
			note(c, HoldRetry, call.Released)
		}
		return open.send(ctx, c, own, next, verdict.repeats...)
	}
}

func heldText(tool call.Tool) string {
	return fmt.Sprintf("%s was not sent again. An earlier try may have landed, or may still be on its way: it is not known whether it took effect. "+
		"Check %s, and do not report it as done or as failed until the record shows which. "+
		"If the record lacks it after a minute, call %s again. To send it now, at the risk of doing it twice, add the argument \"%s\": true.",
		tool.Name, howToCheck(tool), tool.Name, confirmRepeat)
}

func withoutConfirmation(c *call.Call) (_ *call.Call, isMeant bool) {
	value := rawjson.Field(c.Arguments, confirmRepeat)
	if value == nil {
		return c, false
	}
	if rawjson.Field(c.Tool.InputSchema, "properties", confirmRepeat) == nil {
		c = withArguments(c, rawjson.WithField(c.Arguments, confirmRepeat, nil))
	}
	return c, string(value) == "true" || string(value) == `"true"`
}

// An admission says whether a write may be sent.
type admission struct {
	held, released bool
	// repeats holds the IDs of the writes in doubt that it repeats.
	repeats []string
}

// admit stores a write, unless it is held.
func (o *openWrites) admit(c *call.Call, own write, isMeant bool) (verdict admission, err error) {
	err = o.update(c.Server, func(all []write) []write {
		all = slices.DeleteFunc(all, func(w write) bool { return w.Refused })
		// With the key of an earlier try, the server can tell the repeat by itself.
		hasSameKey := func(w write) bool { return own.AgentsKey != "" && w.Tool == own.Tool && w.AgentsKey == own.AgentsKey }
		isKeyed := slices.ContainsFunc(all, hasSameKey)
		for i, w := range all {
			switch {
			case hasSameKey(w):
			case isKeyed, o.likeness(w, own, c) == intent.No:
				continue
			case isMeant, w.Checked:
				verdict.released, all[i].Checked = true, false
			default:
				verdict.held, all[i].Held, all[i].Last = true, true, own.Began
			}
			verdict.repeats = append(verdict.repeats, w.ID)
		}
		if verdict.held {
			return all
		}
		return append(all, own)
	})
	return verdict, err
}

// noteRead opens the way for an agent that was held, has waited, and has now looked.
// It serves the clients that can't add an argument.
func (o *openWrites) noteRead(c *call.Call) {
	_ = o.update(c.Server, func(all []write) []write { // at worst the repeat is held again
		for i, w := range all {
			if w.Held && o.Now().Sub(w.Began) >= settleTime && slices.Contains([]string{"", c.Tool.Name}, o.Tool(w.Tool).ReadBack) {
				all[i].Checked = true
			}
		}
		return all
	})
}
