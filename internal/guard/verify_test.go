package guard

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/toolfault/toolfault/call"
)

func TestVerifyHoldsAReplyToTheRecord(t *testing.T) {
	const (
		asked  = `{"flight":"IB3100","passenger":"Ana Ruiz"}`
		booked = `{"ref":"QX7P2M","flight":"IB3100","passenger":"Ana Ruiz","status":"confirmed"}`
		wrong  = `{"ref":"KD4T8R","flight":"IB3100","passenger":"Ana Ruiz","status":"confirmed"}`
		others = `{"ref":"ZZ9A1B","flight":"IB3100","passenger":"Bob Lee","status":"confirmed"}`
		list   = `{"bookings":[` + others + `,` + booked + `],"count":2}`
	)
	for name, c := range map[string]struct{ tool, arguments, confirmation, record, action, shown string }{
		"true":                       {confirmation: booked, record: list, action: "confirmed"},
		"a bare ok":                  {confirmation: `{"ok":true}`, record: list, action: "confirmed"},
		"a status that has moved on": {confirmation: `{"ref":"QX7P2M","status":"pending","message":"Thanks"}`, record: list, action: "confirmed"},
		"an id of the payment":       {confirmation: `{"ref":"QX7P2M","charge":"ch_81HdQ2"}`, record: list, action: "confirmed"},
		"values stored another way":  {arguments: `{"flight":"IB3100","day":"next Friday"}`, confirmation: "Booked", record: `[{"flight":"ib3100","day":"2026-03-06"}]`, action: "confirmed"},
		"only an id in common":       {confirmation: `{"id":"B-1042"}`, record: `[{"id":"B-1042","summary":"trip"}]`, action: "confirmed"},
		"a list by id":               {confirmation: wrong, record: `{"a":` + others + `,"b":` + booked + `}`, action: "corrected", shown: booked},
		"a wrong reference":          {confirmation: wrong, record: list, action: "corrected", shown: booked},
		"a wrong value":              {confirmation: `{"ref":"QX7P2M","flight":"IB3188"}`, record: list, action: "corrected", shown: booked},
		"inside a wrapper":           {confirmation: `{"ok":true,"booking":` + wrong + `}`, record: list, action: "corrected", shown: `{"ok":true,"booking":` + booked + `}`},
		"under another name": {
			confirmation: `{"order_id":"ORD-1077"}`, record: `[{"id":"ORD-1001","flight":"IB3100"}]`, action: "corrected",
			shown: `{"order_id":"ORD-1001","id":"ORD-1001","flight":"IB3100"}`,
		},
		"wrong in prose":           {confirmation: "Booked. Reference: KD4T8R", record: list, action: "corrected", shown: booked},
		"true in prose":            {confirmation: "Booked. Reference: QX7P2M", record: "ZZ9A1B IB3100 Bob Lee\nQX7P2M IB3100 Ana Ruiz", action: "confirmed"},
		"a list in prose":          {confirmation: "Booked: KD4T8R", record: "ZZ9A1B IB3100 Bob Lee\nQX7P2M IB3100 Ana Ruiz", action: "corrected", shown: "QX7P2M IB3100 Ana Ruiz"},
		"a phantom":                {confirmation: wrong, record: `{"bookings":[]}`, action: "unconfirmed"},
		"a phantom among others":   {confirmation: wrong, record: `[` + others + `]`, action: "unconfirmed"},
		"a phantom, in prose":      {confirmation: "Booked: KD4T8R", record: "No bookings.", action: "unconfirmed"},
		"a phantom, others' prose": {confirmation: "Booked: KD4T8R", record: "ZZ9A1B IB3100 Bob Lee", action: "unconfirmed"},
		"a first page":             {confirmation: booked, record: `{"bookings":[` + others + `],"has_more":true}`, action: "unchecked"},
		"another side of it":       {confirmation: booked, record: `{"balance":120}`, action: "unchecked"},
		"an update":                {tool: "update_issue", arguments: `{"id":7,"state":"closed"}`, confirmation: "Updated", record: `[{"id":7,"state":"closed"}]`, action: "confirmed"},
		"an update that isn't":     {tool: "update_issue", arguments: `{"id":7,"state":"closed"}`, confirmation: "Updated", record: `[{"id":7,"state":"open"},{"id":8,"state":"closed"}]`, action: "unconfirmed"},
		"a removal":                {tool: "delete_booking", arguments: `{"ref":"QX7P2M"}`, confirmation: "Deleted", record: `[` + others + `]`, action: "confirmed"},
		"a removal that is a mark": {tool: "cancel_booking", arguments: `{"ref":"QX7P2M"}`, confirmation: "Done", record: `[{"ref":"QX7P2M","status":"cancelled"}]`, action: "confirmed"},
		"a removal that isn't":     {tool: "delete_booking", arguments: `{"ref":"QX7P2M"}`, confirmation: "Deleted", record: list, action: "unconfirmed"},
		"a removal of a part":      {tool: "delete_notes", arguments: `{"owner":"Ana","notes":["likes tea"]}`, confirmation: "Deleted", record: `[{"owner":"Ana","notes":["has 2 cats"]}]`, action: "confirmed"},
		"only what it adds to":     {tool: "add_notes", arguments: `{"owner":"Ana","texts":["likes tea"]}`, confirmation: "Added", record: `[{"owner":"Ana"}]`, action: "unchecked"},
		"an edit":                  {tool: "edit_page", arguments: `{"oldText":"draft","newText":"final"}`, confirmation: "Edited", record: "The final plan", action: "confirmed"},
		"an edit that isn't":       {tool: "edit_page", arguments: `{"oldText":"draft","newText":"final"}`, confirmation: "Edited", record: "The draft plan", action: "unconfirmed"},
		"an edit that only cuts":   {tool: "edit_page", arguments: `{"oldText":"draft ","newText":""}`, confirmation: "Edited", record: "The plan", action: "unchecked"},
		"several things": {
			tool: "create_entities", arguments: `{"entities":[{"name":"Acme","kind":"firm"},{"name":"Ana","kind":"person"}]}`, action: "confirmed",
			confirmation: `[{"name":"Acme","kind":"firm"},{"name":"Ana","kind":"person"}]`, record: `{"entities":[{"name":"Acme","kind":"firm"},{"name":"Ana","kind":"person"}],"relations":[]}`,
		},
	} {
		tool := cmp.Or(c.tool, "book")
		r := newRig(t, Verify, says(c.confirmation))
		r.tools[tool], r.reads = r.tools["book"], []call.Reply{says(c.record)}
		shown := r.call(tool, cmp.Or(c.arguments, asked))
		equal(t, name, fmt.Sprint(r.acts), "["+c.action+"]")
		switch c.action {
		case "unconfirmed":
			contains(t, shown, "error: ", "list_bookings does not")
		case "corrected":
			equal(t, name, shown, c.shown)
		default:
			equal(t, name, shown, c.confirmation)
			equal(t, name+": reads", len(r.asked), 1)
		}
	}
}

func TestVerifyDoubtsItsOwnReads(t *testing.T) {
	const booked = `{"ref":"QX7P2M","flight":"IB3100"}`
	for name, reads := range map[string][]call.Reply{
		"empty once":     {says("[]"), says("[" + booked + "]")},
		"wrong once":     {says(`[{"ref":"KD4T8R","flight":"IB3100"}]`), says("[" + booked + "]")},
		"always failing": {timeout()},
	} {
		r := newRig(t, Verify, says(booked))
		r.reads = reads
		equal(t, name, r.call("book", flight), booked)
	}
}

func TestOneRecordVouchesForOneWrite(t *testing.T) {
	const booked = `{"ref":"QX7P2M","flight":"IB3100"}`
	r := newRig(t, Verify, says(booked), says(`{"ref":"KD4T8R","flight":"IB3100"}`))
	r.reads = []call.Reply{says("[" + booked + "]")}
	r.call("book", flight)
	r.call("book", flight)
	equal(t, "a phantom of a second booking", fmt.Sprint(r.acts), "[confirmed unconfirmed]")
}

func TestVerifyAfterATimeout(t *testing.T) {
	const keyed = `{"flight":"IB3100","idempotency_key":"key-one"}`
	for _, c := range []struct{ arguments, record, want string }{
		{keyed, "[]", "error: Request timed out"},
		{keyed, `[{"ref":"QX7P2M","flight":"IB3100","idempotency_key":"key-one"}]`, `{"ref":"QX7P2M","flight":"IB3100","idempotency_key":"key-one"}`},
		{keyed, `[{"ref":"QX7P2M","flight":"IB3100","idempotency_key":"key-two"}]`, "error: Request timed out"},
		{flight, `[{"ref":"QX7P2M","flight":"IB3100"}]`, "error: book gave no reply that can be trusted, so it is not known whether it took effect. " +
			`list_bookings shows this, which may be it: {"ref":"QX7P2M","flight":"IB3100"}` + "\nDo not try again unless that is another one."},
	} {
		r := newRig(t, Verify, timeout())
		r.reads = []call.Reply{says(c.record)}
		equal(t, c.record, r.call("book", c.arguments), c.want)
	}
}

func TestADryRunIsNotReadBack(t *testing.T) {
	r := newRig(t, Verify, says("Would book"))
	equal(t, "the reply", r.call("book", `{"flight":"IB3100","dry_run":true}`), "Would book")
	equal(t, "reads", len(r.asked), 0)
}

func TestTheArgumentsOfAReadBack(t *testing.T) {
	for _, c := range []struct {
		properties, required, confirmation string
		read                               call.Reply
		want                               string
	}{
		{`"path":{},"head":{}`, `"path"`, "Wrote notes.md", says("Buy milk"), `[{"path":"notes.md"}] [confirmed]`},
		{`"path":{}`, `"path"`, "Wrote notes.md", says("Old text of notes.md"), `[{"path":"notes.md"} {"path":"notes.md"}] [unconfirmed]`},
		{`"path":{}`, `"path"`, "Wrote notes.md", fails("ENOENT: no such file"), `[{"path":"notes.md"} {"path":"notes.md"}] [unconfirmed]`},
		{`"note_id":{}`, `"note_id"`, `{"id":4711}`, says(`{"id":4711,"content":"Buy milk"}`), `[{"note_id":4711}] [confirmed]`},
		{`"owner":{}`, `"owner"`, "ok", says(""), `[] [unchecked]`},
	} {
		r := newRig(t, Verify, says(c.confirmation))
		r.tools["write_file"] = call.Tool{Write: true, ReadBack: "read_file"}
		r.tools["read_file"] = call.Tool{InputSchema: []byte(`{"properties":{` + c.properties + `},"required":[` + c.required + `]}`)}
		r.reads = []call.Reply{c.read}
		r.call("write_file", `{"path":"notes.md","content":"Buy milk"}`)
		equal(t, c.properties, fmt.Sprint(r.asked, r.acts), c.want)
	}
}
