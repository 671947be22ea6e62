package debugger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
)

const (
	holdNone   = "none"
	holdAll    = "all"
	holdWrites = "writes"
	holdTool   = "tool"
)

// A rule says which calls to hold.
type rule struct {
	Calls string `json:"calls"`
	Tool  string `json:"tool"`
	// Once ends the rule at the first call that it holds.
	Once bool `json:"once"`
}

func (r rule) covers(tool string, write bool) bool {
	return r.Calls == holdAll || r.Calls == holdWrites && write || r.Calls == holdTool && r.Tool == tool
}

func (d *Debugger) setRule(r rule) error {
	if !slices.Contains([]string{holdNone, holdAll, holdWrites, holdTool}, r.Calls) {
		return fmt.Errorf("calls is %q; expected none, all, writes or tool", r.Calls)
	}
	d.update(func() { d.rule = r })
	return nil
}

type heldCall struct {
	ID int `json:"id"`
	request
	// released receives the engine of the chosen fault, or nil for none. It is buffered, so sending
	// never blocks.
	released chan *faults.Engine
}

// Intercept returns the stage that holds calls on their way to next.
func (d *Debugger) Intercept(next call.Stage) call.Stage {
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		if !call.IsCall(c.Method) {
			return next.RoundTrip(ctx, c)
		}
		var chosen *faults.Engine
		asked := d.requestOf(c)
		if held := d.hold(asked); held != nil {
			c.Agent.Withhold() // the fault may be an HTTP status
			c.Agent.Yield()
			select {
			case chosen = <-held.released:
			case <-ctx.Done():
				d.update(func() { d.take(held.ID) })
			}
			if ctx.Err() != nil {
				return call.Reply{Ending: call.Silent, Effect: call.NotRun}
			}
		}
		d.mu.Lock()
		stage := d.standing.Stage(next)
		d.mu.Unlock()
		if chosen != nil {
			stage = chosen.Stage(stage)
		}
		return d.showWhileUnderWay(asked, stage).RoundTrip(ctx, c)
	})
}

func (d *Debugger) requestOf(c *call.Call) request {
	arguments := c.Arguments
	if len(arguments) > 0 {
		arguments = d.Redactor.JSON(arguments)
	}
	return newRequest(d.Redactor.Text(c.Server), d.Redactor.Text(c.Tool.Name), c.Guard, c.Tool.Write, arguments)
}

// hold lists the call as held, if the rule covers it.
func (d *Debugger) hold(asked request) (held *heldCall) {
	d.update(func() {
		if !d.rule.covers(asked.Tool, asked.Write) {
			return
		}
		if d.rule.Once {
			d.rule.Calls = holdNone
		}
		d.holds++
		held = &heldCall{ID: d.holds, request: asked, released: make(chan *faults.Engine, 1)}
		d.held = append(d.held, held)
	})
	return held
}

// take removes a call from those held, and returns nil if it wasn't. The caller has the lock.
func (d *Debugger) take(id int) *heldCall {
	i := slices.IndexFunc(d.held, func(held *heldCall) bool { return held.ID == id })
	if i < 0 {
		return nil
	}
	held := d.held[i]
	d.held = slices.Delete(d.held, i, i+1)
	return held
}

// release lets a held call go on. After a bad choice it stays held.
func (d *Debugger) release(c choice) error {
	chosen, standing, err := d.engines(c)
	if err != nil {
		return err
	}
	d.update(func() {
		held := d.take(c.ID)
		if held == nil {
			err = errors.New("this call is no longer held: it was released, or the agent gave up")
			return
		}
		if standing != nil {
			d.standing = standing
		}
		held.released <- chosen
	})
	return err
}
