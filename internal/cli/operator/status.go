package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/cli/server"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/migrations"
)

const (
	worryingLag     = 10 * time.Second
	worryingKeyAge  = 180 * 24 * time.Hour
	gapShownFor     = 24 * time.Hour
	givenUpShownFor = 7 * 24 * time.Hour
	statusTimeout   = 20 * time.Second
	readerTimeout   = 3 * time.Second
)

type statusCommand struct {
	Database    server.Database    `embed:""`
	EventStore  server.EventStore  `embed:""`
	Kafka       server.Kafka       `embed:""`
	TestNumbers server.TestNumbers `embed:""`

	failed bool
}

func (*statusCommand) Help() string {
	return "Takes the same settings as serve, changes nothing, and exits with 1 if anything is wrong."
}

func (s *statusCommand) Run(ctx context.Context) error {
	c := &settings.Check{}
	s.EventStore.Check(c)
	kafka, master, testNumbers := s.Kafka.Check(c), s.Database.Check(c), s.TestNumbers.Check(c)
	if err := c.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()

	quiet := slog.New(slog.DiscardHandler)
	db, err := app.OpenDatabase(ctx, s.Database.DatabaseURL, migrations.Check, master, time.Now, quiet)
	switch {
	case errors.Is(err, migrations.ErrNotMigrated):
		s.line("Schema", "", err, "Do not migrate a database that you are about to restore into.")
	case errors.Is(err, migrations.ErrTooNew):
		s.line("Schema", "", err, "See docs/runbooks.md#upgrading.")
	case errors.Is(err, keyring.ErrWrongMasterKey):
		s.line("Keyring", "", err, "Set the key that `identity keys rotate-master` was last given.")
	default:
		s.line("Postgres", "reachable", err, storeAdvice("IDENTITY_DATABASE_URL"))
	}
	if err == nil {
		defer db.DB.Close()
		check := func(stores *app.Stores) error { return s.checkLog(ctx, stores, !kafka.IsOff()) }
		if err := s.EventStore.With(ctx, db, quiet, check); err != nil {
			s.line("Event log", "", err, storeAdvice("IDENTITY_EVENTSTORE_URL"))
		}
		s.checkKeys(db.Keys)
		s.checkSMS(ctx, db.SMSOutages)
	}
	if kafka.IsOff() {
		s.line("Kafka", "none, so there are no topics and no recovery record", nil, "")
	} else {
		s.checkKafka(kafka)
	}
	for _, number := range slices.Sorted(maps.Keys(testNumbers)) {
		s.line("Test number", fmt.Sprint(number, " signs in with a fixed code, and gets no SMS"), nil, "")
	}
	if s.failed {
		return errors.New("something needs attention: see docs/runbooks.md")
	}
	return nil
}

func (s *statusCommand) checkKafka(kafka relay.Kafka) {
	err := kafka.Check()
	s.line("Kafka", "reachable, with its topics", err,
		"Sign-ins go on, and their messages wait in Postgres. Check the brokers and the IDENTITY_KAFKA_* settings.")
	if err != nil {
		return
	}
	summary := "its topic keeps changes for 35 days"
	isChecked, err := recovery.CheckTopic(kafka)
	if !isChecked {
		summary = "its topic exists, but for how long it keeps changes is not checked: this account lacks DescribeConfigs on it"
	}
	s.line("Recovery", summary, err, "A restore from an older backup would miss changes. See docs/kafka.md#topics.")
}

// checkLog fails only if the log cannot be reached.
func (s *statusCommand) checkLog(ctx context.Context, stores *app.Stores, withKafka bool) error {
	if _, err := stores.Events.Head(ctx); err != nil {
		return err
	}
	s.line("Event log", "reachable", nil, "")
	s.checkReplicas(ctx, stores)
	readModels := stores.ReadModels
	for _, name := range readModels.Names() {
		part, of, harm := "Read model", name+": ", "Its queries answer 503."
		if name == projections.SessionsModel {
			part, of, harm = "Projector", "", "Lists answer 503, and gateways will fail closed."
		}
		lag := func(ctx context.Context) (time.Duration, error) { return readModels.Lag(ctx, name) }
		s.checkLag(ctx, part, of, subscription.Projector, harm, lag)
	}
	lagOf := func(name subscription.Name) func(context.Context) (time.Duration, error) {
		return func(ctx context.Context) (time.Duration, error) { return stores.Readers.Lag(ctx, name) }
	}
	s.checkLag(ctx, "Relay", "", subscription.Relay, "Consumers and receivers are behind; nothing is lost.", lagOf(subscription.Relay))
	s.checkLag(ctx, "Tree", "", subscription.Tree, "New events have no proof; see the runbook for the tree.", lagOf(subscription.Tree))
	s.checkLag(ctx, "Detector", "", subscription.Detector, "An attack would raise no finding.", lagOf(subscription.Detector))
	state, err := recovery.ReadState(ctx, stores.DB)
	if state.Behind {
		err = errors.New("behind the recovery record")
	}
	s.line("Database", "not known to have lost changes", cmp.Or(err, stores.DB.CheckRoom(ctx)),
		"No replica serves. If it is behind, run `identity restore`.")
	if seen := state.GapSeenAt; seen != nil && time.Since(*seen) < gapShownFor {
		s.line("Recovery", "", fmt.Errorf("at %s, the record did not reach back to this database's time", terminal.LocalTime(*seen)),
			"After a failover, or if a backup was loaded, run `identity restore`. If only its topic was deleted, take a new backup.")
	}
	s.line("Clock", "this machine's agrees with Postgres's", stores.CheckClock(ctx),
		"A replica with such a clock does not serve. Mend NTP.")
	if newest, err := stores.Archive.Reach(ctx); err != nil || newest.Number > 0 {
		s.line("Archive", fmt.Sprintf("%s, up to %s", typed.Counted(newest.Number, "file"), newest.NewestAt.Format(time.DateOnly)), err,
			"Sign-ins and revocations go on, but old history answers 503. Check IDENTITY_ARCHIVE_URL.")
	}
	s.checkDamage(ctx, stores.Damage)
	if withKafka {
		s.checkLag(ctx, "Record", "", subscription.Recorder, "A restore would miss the latest changes.", lagOf(subscription.Recorder))
		s.checkTopics(ctx, stores.Receivers.Queue)
	}
	s.checkReceivers(ctx, stores.Receivers)
	return nil
}

func (s *statusCommand) checkReceivers(ctx context.Context, receivers relay.Receivers) {
	behind, err := receivers.Behind(ctx)
	if behind = slices.DeleteFunc(behind, func(b relay.Backlog) bool { return !b.Worries() }); err != nil || len(behind) == 0 {
		s.line("Receivers", "no webhook, stream, app or message to an owner is behind", err, storeAdvice("IDENTITY_DATABASE_URL"))
	}
	for _, b := range behind {
		part, advice := "Receiver", "It holds up no other. See docs/runbooks.md#a-receiver-that-is-behind."
		if b.Trouble == relay.NoArchive {
			part, advice = "Archive", "The receiver is not at fault, and gets other users' new messages. Check IDENTITY_ARCHIVE_URL."
		}
		s.line(part, "", fmt.Errorf("%s is %s behind, with %s: %s", b.Receiver, b.Age.Round(time.Second),
			typed.Counted(b.Messages, "message"), b.Problem), advice)
	}
	counts, err := receivers.GivenUp(ctx)
	if err != nil {
		s.line("Given up", "", err, storeAdvice("IDENTITY_DATABASE_URL"))
	}
	for _, g := range slices.DeleteFunc(counts, func(g relay.GivenUp) bool { return g.Age > givenUpShownFor }) {
		summary := fmt.Sprintf("%s to %s, the latest %s ago: %s", typed.Counted(g.Messages, "message"), g.Receiver,
			g.Age.Round(time.Second), g.Problem)
		if err = nil; g.Worries() {
			err = errors.New(summary)
		}
		s.line("Given up", summary, err, "They are not sent again. See docs/runbooks.md#a-message-that-was-given-up.")
	}
}

func (s *statusCommand) checkSMS(ctx context.Context, register sms.Outages) {
	outages, err := register.Current(ctx)
	for _, o := range outages {
		err = errors.Join(err, fmt.Errorf("%s has failed %d times since %s", o.Provider, o.Failures, terminal.LocalTime(o.Since)))
	}
	s.line("SMS", "no provider is known to be failing", err,
		"Codes go through the other provider, if there is one. The replicas' logs have the cause. This ends with its next message.")
}

func (s *statusCommand) checkDamage(ctx context.Context, register *damage.Register) {
	open, err := register.Open(ctx)
	if len(open) > 0 {
		err = fmt.Errorf("%s damaged; the first: %s: %s", typed.Counted(len(open), "stream"), open[0].Name, open[0].Problem)
	}
	s.line("Streams", "no damage is known", err,
		"Run `identity damage list`, and see the runbook for a damaged stream before you change any row.")
}

func (s *statusCommand) checkTopics(ctx context.Context, queue relay.Queue) {
	if has, err := queue.HasKafka(ctx); err == nil && !has { // a failure shows below
		s.line("Messages", "", errors.New("the relay runs without Kafka"), "Restart every replica with this IDENTITY_KAFKA_BROKERS.")
		return
	}
	refused, err := queue.RefusedByKafka(ctx)
	if len(refused) > 0 {
		m := refused[0]
		err = fmt.Errorf("%s refused; the first is event %s of user %s, to %s: %s", typed.Counted(len(refused), "message"), m.EventID,
			m.UserID, m.Receiver, m.Problem)
	}
	s.line("Messages", "Kafka refuses none", err, "Only those users wait, and nothing is lost. Raise the topic's max.message.bytes.")
}

const blockedAdvice = "Look in pg_stat_activity for a session that blocks the readers table."

// checkReplicas covers what the lags cannot: an idle log has none, even with every replica down.
func (s *statusCommand) checkReplicas(ctx context.Context, stores *app.Stores) {
	ctx, cancel := context.WithTimeout(ctx, readerTimeout)
	defer cancel()
	running, err := subscription.IsRunning(ctx, stores.DB, subscription.Projector)
	if err == nil && !running {
		err = errors.New("none runs the projector")
	}
	s.line("Replicas", "one runs the projector", err, "Start `identity serve`. If it runs, read its log. "+blockedAdvice)
}

func (s *statusCommand) checkLag(
	ctx context.Context, part, of string, name subscription.Name, harm string, read func(context.Context) (time.Duration, error),
) {
	ctx, cancel := context.WithTimeout(ctx, readerTimeout)
	defer cancel()
	lag, err := read(ctx)
	behind, advice := fmt.Sprint(of, lag.Round(time.Millisecond), " behind"), blockedAdvice
	if err == nil && lag > worryingLag {
		err, advice = errors.New(behind), fmt.Sprintf(`Search the replicas' logs for "reader":"%s".`, name)
	}
	s.line(part, behind, err, harm+" "+advice)
}

func (s *statusCommand) checkKeys(keys *keyring.Keyring) {
	var unfinished error
	if newest := keys.All()[0]; newest.Stage != keyring.Complete {
		unfinished = fmt.Errorf("the rotation to generation %d is not finished", newest.Number)
	}
	s.line("Keys", fmt.Sprint("generation ", keys.Current().Number), unfinished,
		"Run `identity keys rotate --all` again, unless it is running.")
	for _, key := range keys.Published() {
		var err error
		age, role := time.Since(key.CreatedAt), "published"
		if key.ID == keys.Signer().ID {
			role = "signing"
		}
		summary := fmt.Sprintf("%s, %s, %s old", key.ID, role, typed.Counted(int(age.Hours()/24), "day"))
		if age > worryingKeyAge && key.RetiresAt == nil {
			err = errors.New(summary)
		}
		s.line("Signing key", summary, err, "Run `identity keys rotate`. No request fails.")
	}
}

func storeAdvice(setting string) string {
	return "Nobody can sign in or refresh. Check the server and " + setting + "; replicas resume by themselves."
}

func (s *statusCommand) line(part, summary string, err error, advice string) {
	if err == nil {
		fmt.Printf("ok   %-12s %s\n", part, summary)
		return
	}
	s.failed = true
	fmt.Printf("BAD  %-12s %s\n     %-12s %s\n", part, strings.Join(strings.Fields(err.Error()), " "), "", advice)
}
