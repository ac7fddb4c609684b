package acceptance

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

// otherValues holds, for each type of column, other values for it.
var otherValues = map[string][]string{
	"bytea": {`overlay(%[1]s placing '\x01' from greatest(1, length(%[1]s) / 2))`, `''`, `'\x00000000000000010000000000000000'`},
	"text":  {`%s || 'x'`, `overlay(%[1]s placing '1' from greatest(1, length(%[1]s) / 2))`},
	"uuid":  {`gen_random_uuid()`}, "boolean": {`not %s`}, "ARRAY": {`'{}'`}, "jsonb": {`'{}'`},
	"bigint": {`%s + 1000`, `%s - 1`}, "integer": {`%s + 1`, `%s - 1`}, "smallint": {`%s + 1`},
	"timestamp with time zone": {`%s + interval '1h'`, `now() + interval '9 days'`},
}

func (w *world) newLedger() *ledger.Ledger {
	return w.stores.NewLedger(issuer, w.stores.NewJournal(telemetry.NewMetrics(), 1))
}

// answersOf is what investigators are told, by a replica that has cached nothing.
func (w *world) answersOf(users []id.User) string {
	ctx := w.t.Context()
	answers, err := DumpReadModels(ctx, w.stores.DB)
	answers += fmt.Sprint(err)
	for _, userID := range users {
		timeline, err := w.newLedger().Timeline(ctx, ledger.TimelineQuery{User: userID, Limit: 1000})
		text, _ := json.Marshal(timeline)
		answers += fmt.Sprint(string(text), err)
	}
	return answers
}

// verdicts is the first line of verifying the whole log and each user, up to the first that is not the expected one.
func (w *world) verdicts(users []id.User, expected []string) (all []string) {
	for i, userID := range append([]id.User{{}}, users...) {
		report, err := w.newLedger().Verify(w.t.Context(), userID, func(float64) error { return nil })
		if all = append(all, fmt.Sprint(report.Intact, report.Unproved, err)); expected != nil && all[i] != expected[i] {
			break
		}
	}
	return all
}

func TestNoChangeToATableThatVerifyReadsPassesWithAnotherAnswer(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	w, random := newWorld(t), rand.New(rand.NewPCG(26, 2))
	old := w.refreshedHourly(w.userWithSecrets(), 3)
	w.archiveAll()
	recent := w.Refresh(w.NewUser())
	w.Revoke(recent.UserID, Object("reason", "stolen")).Want(200)
	w.SignOut(w.Refresh(old), "").Want(204)
	w.awaitReader(subscription.Projector)
	w.awaitReader(subscription.Tree)
	w.stop()
	users := []id.User{w.userID(old.UserID), w.userID(recent.UserID)}
	answers, verdicts := w.answersOf(users), w.verdicts(users, nil)
	Equal(t, "the verdict before", verdicts[0], "true [] <nil>")

	type column struct{ Table, Name, Type string }
	columns, err := pgx.CollectRows(w.stores.DB.Query(t.Context(), `select table_name::text, column_name::text, data_type::text
		from information_schema.columns where table_schema = 'public' and table_name <> all ('{goose_db_version, keyring, key_generations,
			clients, readers, recovery, replicas, deployment, sms_budget, given_up, audit_queue, priority_claims, damaged_streams,
			log_state, short_lived, former_keys,
			numbers, snapshots, bases, guesses, sms_outages, rsa_twins, receivers, deliveries, staff_sessions, staff_requests}')
		order by 1, ordinal_position`),
		pgx.RowToStructByPos[column])
	NoError(t, err)
	w.exec(`create schema kept`)
	noticed := 0
	for i, c := range columns {
		row := fmt.Sprintf(" where ctid = (select ctid from %[1]s t order by t::text offset %[2]d %% (select count(*) from %[1]s) limit 1)",
			c.Table, random.IntN(100))
		value := strings.ReplaceAll(strings.ReplaceAll(otherValues[c.Type][random.IntN(len(otherValues[c.Type]))], "%[1]s", c.Name), "%s",
			c.Name)
		changes := []string{fmt.Sprintf("update %s set %s = %s", c.Table, c.Name, value) + row}
		if i == 0 || columns[i-1].Table != c.Table {
			changes = append(changes, "delete from "+c.Table+row)
		}
		for _, change := range changes {
			w.exec(`create table kept.rows as table ` + c.Table)
			if _, refused := w.stores.DB.Exec(t.Context(), change); refused == nil && w.answersOf(users) != answers {
				if noticed++; slices.Equal(w.verdicts(users, verdicts), verdicts) {
					t.Errorf("this changes an answer, and passes: %s", change)
				}
			}
			w.exec(fmt.Sprintf(`delete from %[1]s; insert into %[1]s table kept.rows; drop table kept.rows`, c.Table))
		}
	}
	Equal(t, "many changes mattered, and all is back", []bool{noticed > 50, w.answersOf(users) == answers}, []bool{true, true})
}

func TestALoweredPositionMakesTheTreeTakeNothingTwice(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	w.awaitReader(subscription.Tree)
	w.exec(`update trees set position = default`)
	w.Refresh(d)
	w.awaitReader(subscription.Tree)
	report := w.verify("")
	Equal(t, "findings and leaves", []int{len(report.Flaws), int(report.Checkpoint.Size)}, []int{0, report.Events})
}

func TestAVerdictNamesATreeThatWasBegunAnew(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.NewUser()
	w.awaitReader(subscription.Tree)
	Equal(t, "unproved", w.verify("").Unproved, nil)
	w.advance(time.Hour)
	w.exec(`insert into trees (number) values (2)`)
	Equal(t, "the verdict", strings.Contains(w.verify("").Verdict(), "when this tree was begun"), true)
}

func TestWhoeverWritesToTheDatabaseCannotWidenAClientOrUseUpThePositions(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, gateway := w.NewUser(), w.addClient("gateway", clients.SessionsRead)
	w.exec(`update clients set sealed = (select sealed from clients where id = 'pin-admin-system') where id = 'gateway'`)
	w.AskForToken("gateway", gateway).Want(401)
	w.AskForToken("gateway", w.AdminSecret).Want(401)

	const row = `insert into events values (%s, 0, gen_random_uuid(), 'other', 'Any', '{}', '{}')`
	for _, statement := range []string{fmt.Sprintf(row, "9223372036854775807"),
		`update events set position = 9223372036854775807 where position = 1`} {
		_, err := w.stores.DB.Exec(t.Context(), statement)
		Equal(t, "refused", database.HasCode(err, "23514"), true)
	}
	w.exec(`insert into log_state values (true, 9223372036854775807)
		on conflict (singleton) do update set highest_deleted = 9223372036854775807`)
	w.SignOut(w.Refresh(w.SignIn(d.Phone)), "").Want(204)
	w.NewUser()
	Equal(t, "revocations", len(w.revocations(d.UserID)), 1)
}
