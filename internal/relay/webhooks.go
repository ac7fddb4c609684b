package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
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

// NewWebhook checks an endpoint for some topics, or for all, and gives it a random key. A topic may be named by its middle word.
func NewWebhook(name, url string, wanted []string) (*Webhook, error) {
	w, err := &Webhook{Name: name, URL: url, Key: seal.NewKey(), Topics: allTopics}, clients.CheckName(name)
	if clients.OriginOf(url) == "" {
		err = errors.Join(err, errors.New("url: the URL must be "+clients.WantedURL+", such as https://crm.example.com/hooks"))
	}
	if len(wanted) > 0 {
		w.Topics = nil
	}
	for _, topic := range wanted {
		i := slices.IndexFunc(allTopics, func(t string) bool { return t == topic || t == "pin.identity."+strings.ToLower(topic)+".v1" })
		if i < 0 {
			err = errors.Join(err, fmt.Errorf("topic: unknown topic %q: the topics are sign-ins, users and security", topic))
		} else if !slices.Contains(w.Topics, allTopics[i]) {
			w.Topics = append(w.Topics, allTopics[i])
		}
	}
	return w, err
}

// AddWebhook registers what NewWebhook has made, and returns its secret.
func (r Receivers) AddWebhook(ctx context.Context, w *Webhook) (secret.Text, error) {
	w.CreatedAt = r.Now().UTC()
	added, err := r.table().Insert(ctx, r.underNewest(receiverRow{ID: w.name(), Value: registered{Webhook: w}}))
	if err == nil && !added {
		return "", fmt.Errorf("%s: a webhook of that name exists", w.Name)
	}
	return w.secret(), err
}

// ChangeWebhook stores what change makes of a webhook, unless that fails or is no change. It returns the webhook as it was.
func (r Receivers) ChangeWebhook(ctx context.Context, name string, change func(*Webhook) error) (was Webhook, _ error) {
	row, err := r.load(ctx, webhookNames+name)
	if err != nil {
		return was, aboutWebhook(name, err)
	}
	is := row.Value.Webhook
	was = *is
	if err := change(is); err != nil || reflect.DeepEqual(was, *is) {
		return was, err
	}
	if err := r.table().Replace(ctx, r.underNewest(row)); err != nil || is.URL == was.URL {
		return was, err
	}
	return was, r.retryNow(ctx, row.ID)
}

// Webhooks returns them all, without their keys and the secrets in their URLs.
func (r Receivers) Webhooks(ctx context.Context) ([]Webhook, error) {
	all, err := r.named(ctx, webhookNames)
	listed := make([]Webhook, len(all))
	for i, one := range all {
		listed[i] = *one.Webhook
		listed[i].Key, listed[i].PreviousKey, listed[i].PastSecrets = nil, nil, clients.PastSecrets{}
		listed[i].URL = clients.WithoutSecrets(listed[i].URL)
	}
	return listed, err
}

// RotateWebhook gives a webhook a new secret. Each message is signed with the old one too until the overlap ends.
func (r Receivers) RotateWebhook(ctx context.Context, name string, overlap time.Duration) (signing secret.Text, err error) {
	_, err = r.ChangeWebhook(ctx, name, func(w *Webhook) error {
		err := w.SetKey(seal.NewKey(), false, overlap, r.Now())
		signing = w.secret()
		return err
	})
	return signing, err
}

// pauseWebhook leaves alone one that has moved, or has been added again under the same name.
func (r Receivers) pauseWebhook(ctx context.Context, gone *Webhook) (paused bool) {
	_, err := r.ChangeWebhook(ctx, gone.Name, func(w *Webhook) error {
		paused = !w.Paused && w.CreatedAt.Equal(gone.CreatedAt) && w.URL == gone.URL
		w.Paused = w.Paused || paused
		return nil
	})
	return paused && err == nil
}

// ResumeWebhook ends a pause.
func (r Receivers) ResumeWebhook(ctx context.Context, name string) (wasPaused bool, _ error) {
	was, err := r.ChangeWebhook(ctx, name, func(w *Webhook) error {
		w.Paused = false
		return nil
	})
	return was.Paused, err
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
