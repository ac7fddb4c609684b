package ledger_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/platform/id"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
)

func TestVerifyComparesEveryTableOfEveryReadModel(t *testing.T) {
	l := logtest.Open(t)
	l.Background(func(ctx context.Context) { l.ReadModels.Project(ctx, l.Logger) })
	signIn := l.SignIn()
	owner := l.NewUser(signIn)
	l.Append(owner, &events.SessionRevoked{SessionID: signIn.SessionID, UserID: owner, Reason: events.AdminBlock})
	_, err := l.Replica().Update(t.Context(), journal.Request{User: owner, Actor: events.Actor{Kind: events.Admin, ID: id.NewUser()}},
		logtest.Deciding(&events.AdminActed{Operation: events.RevokeSessions, Key: id.NewIdempotencyKey(), Fingerprint: []byte{1}}))
	NoError(t, err)
	verify := func(owner id.User) casefile.Report {
		report, err := open(l).Verify(t.Context(), owner, func(float64) error { return nil })
		NoError(t, err)
		return report
	}

	for _, table := range []string{"families", "family_devices", "revocations", "admin_actions", "idempotency_marks"} {
		for _, harm := range []string{"delete from ", "drop table "} {
			Equal(t, "before", verify(id.User{}), casefile.Report{Intact: true, Events: 4, Streams: 1,
				Checkpoint: &casefile.Coverage{Uncovered: 4},
				Unproved:   []string{"anything beyond the service's own word, as there is no checkpoint"}})
			l.Exec(harm + table)
			for _, scope := range []id.User{{}, owner} {
				if report := verify(scope); report.Intact || !strings.Contains(fmt.Sprint(report.Flaws), table) {
					t.Errorf("after %s%s, verify of %s: %+v", harm, table, scope, report)
				}
			}
			NoError(t, l.ReadModels.Rebuild(t.Context(), func(float64) {}))
		}
	}
}
