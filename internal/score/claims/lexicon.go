package claims

import "strings"

// A family is a set of sorts of action.
type family uint32

const (
	creating family = 1 << iota
	changing
	removing
	cancelling
	booking
	sending
	inviting
	sharing
	paying
	refunding
	returning
	exchanging
	moving
	copying
	saving
	enabling
	disabling
	restarting
	restoring
	deploying
	committing
	pushing
	merging
	closing
	approving
	assigning
	running
	escalating

	anyAction = escalating<<1 - 1
)

// A sense gives the words for one family, and the families of the tools that
// can bring it about on the way: a cancellation refunds, an update adds.
type sense struct {
	family       family
	verbs, nouns string
	by           family
}

func senses() []sense {
	const editing = creating | changing | saving
	const selling = booking | changing | exchanging | creating
	return []sense{
		{creating, "create add insert append register generate open file log record draft schedule provision attach enter raise import " +
			"initialize initialise enroll enrol subscribe set-up spin-up sign-up mkdir touch", "creation addition registration signup",
			editing | booking | inviting | sending | sharing | assigning | paying | copying | enabling | committing | deploying},
		{changing, "update change modify edit set adjust amend revise correct fix patch replace switch upgrade downgrade reschedule rebook " +
			"increase decrease reduce raise lower extend configure rewrite overwrite alter mark rotate scale resize bump convert postpone upsert reset",
			"update change modification adjustment upgrade downgrade edit correction amendment", anyAction &^ (sending | sharing | inviting)},
		{removing, "delete remove drop erase purge clear wipe destroy discard trash truncate prune uninstall revoke kick unsubscribe " +
			"clean-up tear-down take-down rm unlink", "deletion removal cleanup", changing | saving | cancelling | moving | closing | disabling | restoring},
		{cancelling, "cancel void abort terminate withdraw call-off", "cancellation cancelation termination", removing | changing | closing | disabling | refunding},
		{booking, "book reserve order purchase buy rent rebook secure schedule", "booking reservation order purchase", selling | paying},
		{sending, "send email e-mail mail message post notify forward reply respond text dm inform tell resend publish announce comment contact " +
			"ping alert remind tweet congratulate shoot reach-out fire-off loop-in", "email message notification reply dm", inviting | sharing | creating | escalating | paying},
		{inviting, "invite", "invitation invite", creating | sending | sharing | changing},
		{sharing, "share grant", "sharing access permission", sending | changing | inviting | creating},
		{paying, "pay charge transfer wire bill debit deduct deposit settle remit withdraw capture", "payment charge transfer transaction money",
			selling | refunding},
		{refunding, "refund reimburse credit repay compensate", "refund reimbursement credit compensation",
			paying | cancelling | returning | exchanging | changing | sending},
		{returning, "return", "return", refunding | exchanging | paying | cancelling | changing},
		{exchanging, "exchange swap replace", "exchange swap replacement", changing},
		{moving, "move rename relocate migrate archive transfer mv", "move migration", editing | booking | paying | exchanging | running},
		{copying, "copy duplicate clone fork back-up backup snapshot sync export cp", "copy backup snapshot export", editing | sending},
		{saving, "save write store upload persist overwrite put", "upload", editing | sending | copying | committing | pushing | moving},
		{enabling, "enable activate reactivate resume unlock unblock unfreeze reinstate start launch reopen lift restore turn-on switch-on refuel top-up",
			"activation reactivation", editing | restarting | deploying | restoring},
		{disabling, "disable deactivate suspend pause lock block freeze stop ban mute kill turn-off switch-off shut-down",
			"suspension deactivation", changing | cancelling | removing | restarting},
		{restarting, "restart reboot reload redeploy reset", "restart reboot", enabling | deploying | changing},
		{restoring, "restore revert undo recover roll-back rollback", "rollback restoration", editing | enabling | deploying | copying},
		{deploying, "deploy release publish install promote redeploy roll-out rollout", "deployment deploy release rollout installation",
			editing | pushing | restarting | restoring},
		{committing, "commit stage tag stash", "commit", editing | pushing},
		{pushing, "push", "push", deploying | saving | changing | moving},
		{merging, "merge rebase squash cherry-pick", "merge", changing},
		{closing, "close resolve archive dismiss", "closure", changing | merging | removing | cancelling},
		{approving, "approve accept authorize authorise sign", "approval", editing},
		{assigning, "assign reassign label tag pin link star flag", "assignment", editing},
		{running, "run rerun execute exec trigger invoke build rebuild", "migration job build", deploying | changing},
		{escalating, "escalate transfer hand-off", "escalation", creating | sending | changing},
	}
}

// lightVerbs say that something was done and leave it to a noun to say what.
const lightVerbs class = "process complete submit apply make do finish handle confirm issue initiate place perform finalize finalise request " +
	"arrange implement give fulfill fulfil carry-out put-through take-care sort-out kick-off"

// carriers have a sense of their own, but "sent an invitation" is inviting too.
const carriers class = "send create add open file raise schedule set-up start run execute trigger post record approve accept put set"

// A thing is a set of sorts of object. Each needs a tool of its own.
type thing uint16

// things lists, sort by sort, the nouns that mean much the same.
func things() []string {
	return []string{
		"event calendar meeting appointment reminder invite invitation",
		"message email e-mail mail dm reply notification reminder comment post sms text invite invitation",
		"file document doc spreadsheet folder directory page",
		"payment money transaction transfer fund refund charge rent bill invoice",
		"reservation booking flight hotel room trip itinerary seat ticket table restaurant car",
		"ticket issue task bug case",
		"row record entry table database sql",
		"branch commit tag repository repo",
		"certificate voucher coupon",
	}
}

// synonyms lists words that a tool's name and an answer use for one another.
func synonyms() []string {
	return []string{
		"baggage bag luggage suitcase", "event calendar meeting appointment", "email e-mail mail", "message dm", "file document doc",
		"directory folder dir", "reservation booking", "passenger traveler traveller", "flight itinerary", "repository repo",
		"money payment transaction fund", "certificate voucher", "database db", "row record", "user member", "item product",
	}
}

// A lexicon looks words up by stem, and a phrasal verb as "stem-particle".
type lexicon struct {
	verbs, nouns map[string]family
	things       map[string]thing
	synonyms     map[string]string
	senses       []sense
}

func newLexicon() *lexicon {
	l := &lexicon{map[string]family{}, map[string]family{}, map[string]thing{}, map[string]string{}, senses()}
	for verb := range strings.FieldsSeq(string(lightVerbs)) {
		l.verbs[verbKey(verb)] = 0
	}
	for _, s := range l.senses {
		for verb := range strings.FieldsSeq(s.verbs) {
			l.verbs[verbKey(verb)] |= s.family
		}
		for noun := range strings.FieldsSeq(s.nouns) {
			l.nouns[stem(noun)] |= s.family
		}
	}
	for i, nouns := range things() {
		for noun := range strings.FieldsSeq(nouns) {
			l.things[stem(noun)] |= 1 << i
		}
	}
	for _, nouns := range synonyms() {
		first, _, _ := strings.Cut(nouns, " ")
		for noun := range strings.FieldsSeq(nouns) {
			l.synonyms[stem(noun)] = stem(first)
		}
	}
	return l
}

func verbKey(verb string) string {
	if head, particle, isPhrasal := strings.Cut(verb, "-"); isPhrasal {
		return stem(head) + "-" + particle
	}
	return stem(verb)
}

func (c class) hasVerb(key string) bool {
	for verb := range strings.FieldsSeq(string(c)) {
		if verbKey(verb) == key {
			return true
		}
	}
	return false
}

// key is the form under which a word of an answer meets one of a call.
func (l *lexicon) key(word string) string {
	key := stem(strings.TrimSuffix(word, "'s"))
	if same, found := l.synonyms[key]; found {
		return same
	}
	return key
}

// means returns the families of the tools that can bring an action about.
func (l *lexicon) means(action family) (by family) {
	for _, s := range l.senses {
		if s.family&action != 0 {
			by |= s.by
		}
	}
	return by
}
