package intent

import (
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// reportedInJSON reads the members with which APIs report a failure. Beside
// other data they may describe a thing and not this call, or a failure in part.
func reportedInJSON(tool call.Tool, arguments, object []byte) call.Effect {
	var r jsonReport
	rawjson.Members(object, func(name string, value []byte) { r.read(names.Fold(name), value, arguments) })
	switch {
	case !tool.Write && (r.hasData || !r.hasError):
		return call.Committed
	case r.serverError:
		return call.Unknown
	case r.denies, r.resultIsFalse && r.hasReason, r.noneSucceeded && r.someFailed, refusesMutation(object):
		return call.Failed
	case r.affirms || !r.hasError && !r.badStatus:
		return call.Committed
	case r.hasData:
		return call.Unknown
	}
	return call.Failed
}

// refusesMutation finds GraphQL's userErrors, which stand inside the one member that is named after the mutation.
func refusesMutation(object []byte) bool {
	var filled []rawjson.Member
	rawjson.Members(object, func(name string, value []byte) {
		if !names.Among(rawjson.View(value), "null false [] {}") {
			filled = append(filled, rawjson.Member{Key: name, Value: value})
		}
	})
	return len(filled) == 1 && (filled[0].Key == "userErrors" || filled[0].Value[0] == '{' && refusesMutation(filled[0].Value))
}

// A jsonReport is what the top members of a result say about the call.
type jsonReport struct {
	// affirms and denies are set by a member such as "success".
	affirms, denies                           bool
	hasError, badStatus, serverError, hasData bool
	// These are set by the tally of a batch.
	noneSucceeded, someFailed bool
	// With no reason beside it, "result": false may be a switch's new state.
	resultIsFalse, hasReason bool
}

func (r *jsonReport) read(name string, value, arguments []byte) {
	raw, text := string(value), strings.ToLower(rawjson.Text(value))
	isEmpty := names.Among(raw, `null false "" [] {} 0`)
	if names.Among(name, "success successes succeeded successful successcount") {
		r.noneSucceeded = raw == "[]" || raw == "0"
	}
	r.someFailed = r.someFailed || !isEmpty && names.Among(name, "failed failures errors failedcount failurecount")
	r.resultIsFalse, r.hasReason = r.resultIsFalse || name == "result" && raw == "false", r.hasReason || name == "reason" && !isEmpty
	switch {
	case names.Among(name, "success ok succeeded successful issuccess"):
		r.affirms, r.denies = raw == "true", raw == "false" || text == "false"
	case names.Among(name, "error errors usererrors err iserror errormessage errorcode errcode errmsg exception"):
		r.hasError = r.hasError || !isEmpty && !names.Among(text, "ok none success")
	case names.Among(name, "status statuscode httpstatus code") && len(raw) == 3 && (raw[0] == '4' || raw[0] == '5'):
		r.denies, r.serverError = r.denies || raw[0] == '4' && name != "code", raw[0] == '5' && name != "code"
		r.badStatus = true
	case names.Among(name, "status state result outcome") && names.Among(text, "error failed failure fail denied declined"):
		// A call may well set a status to "failed".
		r.badStatus = !strings.Contains(strings.ToLower(rawjson.View(arguments)), `"`+text+`"`)
	case names.Among(name, exitCodeNames):
		r.badStatus, r.hasData = r.badStatus || !isEmpty, true
	case !isEmpty && !names.Among(name, "message messages msg detail details reason description hint suggestion type title status code requestid traceid timestamp documentationurl"):
		r.hasData = true
	}
}
