package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/wait"
)

const testLookEvery = 100 * time.Millisecond

// ErrNoWebhook is what the commands on one say of an unknown name.
var ErrNoWebhook = errors.New("no webhook has that name")

// AddWebhook registers an endpoint for some topics, or for all, and returns its secret. A topic may be named by its middle word.
func (r Receivers) AddWebhook(ctx context.Context, name, url string, wanted []string) (secret.Text, error) {
	w, err := &Webhook{Name: name, URL: url, CreatedAt: r.Now().UTC(), Key: seal.NewKey(), Topics: allTopics}, clients.CheckName(name)
	if clients.OriginOf(url) == "" {
		err = errors.Join(err, errors.New("the URL must be "+clients.WantedURL+", such as https://crm.example.com/hooks"))
	}
	if len(wanted) > 0 {
		w.Topics = nil
	}
	for _, topic := range wanted {
		i := slices.IndexFunc(allTopics, func(t string) bool { return t == topic || t == "pin.identity."+strings.ToLower(topic)+".v1" })
		if i < 0 {
			err = errors.Join(err, fmt.Errorf("unknown topic %q: the topics are sign-ins, users and security", topic))
		} else if !slices.Contains(w.Topics, allTopics[i]) {
			w.Topics = append(w.Topics, allTopics[i])
		}
	}
	if err != nil {
		return "", err
	}
	added, err := r.table().Insert(ctx, r.underNewest(receiverRow{ID: w.name(), Value: registered{Webhook: w}}))
	if err == nil && !added {
		return "", fmt.Errorf("%s: a webhook of that name exists", name)
	}
	return w.secret(), err
}

// Webhooks returns them all, without their keys and the secrets in their URLs.
func (r Receivers) Webhooks(ctx context.Context) ([]Webhook, error) {
	all, err := r.named(ctx, webhookNames)
	listed := make([]Webhook, len(all))
	for i, one := range all {
		listed[i] = *one.Webhook
		listed[i].Key, listed[i].PreviousKey, listed[i].URL = nil, nil, clients.WithoutSecrets(listed[i].URL)
	}
	return listed, err
}

// RotateWebhook gives a webhook a new secret. Each message is signed with the old one too until the overlap ends.
func (r Receivers) RotateWebhook(ctx context.Context, name string, overlap time.Duration) (secret.Text, error) {
	row, err := r.load(ctx, webhookNames+name)
	if err != nil {
		return "", aboutWebhook(name, err)
	}
	w := row.Value.Webhook
	w.PreviousKey, w.Key, w.OverlapUntil = w.Key, seal.NewKey(), time.Time{}
	if overlap > 0 {
		w.OverlapUntil = r.Now().UTC().Add(overlap)
	}
	return w.secret(), r.table().Replace(ctx, r.underNewest(row))
}

// pauseWebhook leaves alone one that has been added again under the same name.
func (r Receivers) pauseWebhook(ctx context.Context, w *Webhook) (paused bool) {
	row, err := r.load(ctx, w.name())
	if err != nil || row.Value.Webhook.Paused || !row.Value.Webhook.CreatedAt.Equal(w.CreatedAt) {
		return false
	}
	row.Value.Webhook.Paused = true
	return r.table().Replace(ctx, r.underNewest(row)) == nil
}

// ResumeWebhook ends the pause that a 410 has begun.
func (r Receivers) ResumeWebhook(ctx context.Context, name string) (wasPaused bool, _ error) {
	row, err := r.load(ctx, webhookNames+name)
	if err != nil || !row.Value.Webhook.Paused {
		return false, aboutWebhook(name, err)
	}
	row.Value.Webhook.Paused = false
	return true, r.table().Replace(ctx, r.underNewest(row))
}

// RemoveWebhook also drops what waits for it, and says how much that was.
func (r Receivers) RemoveWebhook(ctx context.Context, name string) (dropped int, err error) {
	err = r.DB.QueryRow(ctx, `select count(*) from deliveries where receiver = $1`, webhookNames+name).Scan(&dropped)
	if err == nil {
		err = r.remove(ctx, webhookNames+name)
	}
	return dropped, aboutWebhook(name, err)
}

func aboutWebhook(name string, err error) error {
	if errors.Is(err, fault.NotFound) {
		return fmt.Errorf("%s: %w", name, ErrNoWebhook)
	}
	return err
}

// TestWebhook has the running relay send one message, and returns what came of it.
func (r Receivers) TestWebhook(ctx context.Context, name string) error {
	row, err := r.load(ctx, webhookNames+name)
	if err != nil {
		return aboutWebhook(name, err)
	}
	if row.Value.Webhook.Paused {
		return fmt.Errorf("%s: %w", name, errPaused)
	}
	probe, err := r.addProbe(ctx, row.ID, "")
	problem, testTime := "", 3*lookEvery+answerTime // which allows for the relay's next look, and for a request that hangs
	for end := time.Now().Add(testTime); err == nil && problem == "" && time.Now().Before(end); wait.For(ctx, testLookEvery) {
		err = r.DB.QueryRow(ctx, `select problem from deliveries where receiver = $1 and message_id = $2`, row.ID, probe).Scan(&problem)
	}
	if errors.Is(err, pgx.ErrNoRows) {
		_, err = r.load(ctx, row.ID) // its removal would have taken the message too
		return aboutWebhook(name, err)
	}
	problem = cmp.Or(problem, "no replica has sent it yet: see `identity status`")
	_, dropErr := r.DB.Exec(ctx, `delete from deliveries where receiver = $1 and message_id = $2`, row.ID, probe)
	return cmp.Or(err, dropErr, fmt.Errorf("%s has not taken the message: %s", name, problem))
}

// Replay queues a webhook's messages since a time again, and returns how many there were. report hears what share of the log is read.
func (o Outbox) Replay(ctx context.Context, name string, from time.Time, report func(share float64)) (messages int, _ error) {
	row, err := o.Receivers.load(ctx, webhookNames+name)
	head, headErr := o.Store.Head(ctx)
	if err := cmp.Or(aboutWebhook(name, err), headErr); err != nil {
		return 0, err
	}
	isRecent := func(s events.Stored) bool { return !s.At.Before(from) }
	return o.queueAgain(ctx, row.Value.Webhook, eventstore.Position{}, head, isRecent, report)
}
