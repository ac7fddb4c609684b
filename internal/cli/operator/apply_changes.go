package operator

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/relay"
)

// matching makes the registers match a file. It audits each change as the command that could have made it, so a restore knows it too.
type matching struct {
	wanted        configuration
	prune, dryRun bool
	overlap       time.Duration
	by            operator
	register      clients.Register
	receivers     relay.Receivers
	audit         journal.AuditQueue

	changes     []string
	unnamed     []string
	paused      []string
	touchedApp  bool
	removedApps []string
}

func (m *matching) all(ctx context.Context) error {
	for _, client := range m.wanted.clients {
		if err := m.client(ctx, client); err != nil {
			return located(client.entry, err)
		}
	}
	for _, webhook := range m.wanted.webhooks {
		if err := m.webhook(ctx, webhook); err != nil {
			return located(webhook.entry, err)
		}
	}
	if err := m.pruneClients(ctx); err != nil {
		return err
	}
	return m.pruneWebhooks(ctx)
}

func located(at entry, err error) error {
	if database.IsOutage(err) {
		return err
	}
	return at.fault(errors.New(strings.TrimPrefix(err.Error(), at.key+": ")))
}

// note records one line of the report, with the lines below it and its entries of the audit.
func (m *matching) note(ctx context.Context, title string, details []string, acts ...events.AdminAccessed) error {
	m.changes = append(m.changes, strings.Join(append([]string{title}, details...), "\n    ")+"\n")
	for _, act := range acts {
		if err := m.audit.Add(ctx, m.by.actor(), thisTerminal(), act); err != nil {
			return err
		}
	}
	return nil
}

func (m *matching) report() string {
	summary := "Made " + typed.Counted(len(m.changes), "change") + "."
	if len(m.changes) == 0 {
		summary = "Nothing to change."
	} else if m.dryRun {
		summary = "Would make " + typed.Counted(len(m.changes), "change") + ". Nothing was changed."
	}
	if m.unnamed != nil {
		summary += " Not in the file, and kept without --prune: " + strings.Join(m.unnamed, ", ") + "."
	}
	if m.paused != nil {
		summary += " Paused until `identity webhooks resume`: " + strings.Join(m.paused, ", ") + "."
	}
	return strings.Join(m.changes, "") + summary + "\n"
}

// differences returns the flags that turn one set of settings into another, and a line for each. The order of values does not count.
func differences(was, is flagValues) (changed flagValues, lines []string) {
	changed = flagValues{}
	for _, flag := range slices.Sorted(maps.Keys(is)) {
		from, to := slices.Compact(slices.Sorted(slices.Values(was[flag]))), slices.Compact(slices.Sorted(slices.Values(is[flag])))
		if slices.Equal(from, to) {
			continue
		}
		if changed[flag] = to; len(to) == 0 {
			changed[flag] = []string{nothing}
		}
		line := shown(flag, changed[flag])
		if len(from) > 0 {
			line += " (was " + shown(flag, from) + ")"
		}
		lines = append(lines, flag+": "+line)
	}
	return changed, lines
}

func shown(flag string, values []string) string {
	if flag == "url" || flag == "backchannel-logout-uri" {
		return clients.WithoutSecrets(values[0])
	}
	return strings.Join(values, " ")
}

// secretLine never shows a secret, since a deployment keeps what this command prints.
func secretLine(section, name string, isChosen bool) string {
	if isChosen {
		return "secret: as given"
	}
	return fmt.Sprintf("secret: random and not shown, so run `identity %s rotate %s` to get one", section, name)
}

const secretReplaced = "secret: replaced"

func (m *matching) client(ctx context.Context, wanted wantedClient) error {
	var (
		name    = wanted.key
		changed flagValues
		lines   []string
		acts    []events.AdminAccessed
	)
	client, err := m.register.Update(ctx, name, func(p *clients.Powers) {
		if changed, lines = differences(flagsOf(*p), flagsOf(wanted.powers)); lines != nil {
			if p.LimitsClaims() && !wanted.powers.LimitsClaims() {
				lines = append(lines, "it may now ask for profile, phone and email, since its scope names none of them")
			}
			if len(p.Keys.Only(wanted.powers.Keys.Thumbprints())) < len(p.Keys) {
				lines = append(lines, "a key that is removed cannot be given to it again")
			}
			if p.Signs() && wanted.powers.HasSecret() && wanted.chosen == "" {
				lines = append(lines, secretLine(clientsKey, name, false))
			}
			*p = wanted.powers
		}
	})
	if errors.Is(err, clients.ErrNotFound) {
		return m.addClient(ctx, wanted)
	} else if err != nil {
		return err
	}
	if lines != nil {
		acts, m.touchedApp = append(acts, wanted.act(events.UpdateClient, changed)), m.touchedApp || client.IsApp()
		removed, err := m.receivers.RemoveStreamsBeyond(ctx, client)
		if err != nil {
			return err
		}
		for _, stream := range removed {
			lines = append(lines, "its stream of signals "+stream.String()+" goes, since it may no longer have that")
		}
	}
	if wanted.chosen != "" {
		if replaced, err := m.register.SetSecret(ctx, name, wanted.chosen, m.overlap); err != nil {
			return err
		} else if replaced {
			rotation := events.ClientChanged{Operation: events.RotateClient, Client: name, OverlapNanos: int64(m.overlap)}
			lines, acts, m.touchedApp = append(lines, secretReplaced), append(acts, rotation.Access()), m.touchedApp || client.IsApp()
		}
	}
	if lines == nil {
		return nil
	}
	return m.note(ctx, "~ client "+name, lines, acts...)
}

func (m *matching) addClient(ctx context.Context, wanted wantedClient) error {
	if _, err := m.register.AddWith(ctx, wanted.key, wanted.powers, wanted.chosen); err != nil {
		return err
	}
	given, _ := differences(flagsOf(clients.Powers{}), flagsOf(wanted.powers))
	_, lines := differences(nil, given)
	if wanted.powers.HasSecret() {
		lines = append(lines, secretLine(clientsKey, wanted.key, wanted.chosen != ""))
	}
	return m.note(ctx, "+ client "+wanted.key, lines, wanted.act(events.AddClient, given))
}

// act returns the audit's entry for the command with these flags.
func (w wantedClient) act(operation events.Operation, given flagValues) events.AdminAccessed {
	flags, _ := parseFlags[clientFlags](w.key, given) // they have been parsed before
	if flags.JWKSFile != "" {
		flags.keys = w.powers.Keys
	}
	return flags.change(operation).Access()
}

func (m *matching) webhook(ctx context.Context, wanted wantedWebhook) error {
	is, name := wanted.webhook, webhookName{wanted.key}
	flagsOf := func(w relay.Webhook) flagValues { return flagValues{"url": {w.URL}, "topic": w.Topics} }
	var (
		lines []string
		acts  []events.AdminAccessed
	)
	was, err := m.receivers.ChangeWebhook(ctx, is.Name, func(w *relay.Webhook) error {
		var changed flagValues
		if changed, lines = differences(flagsOf(*w), flagsOf(*is)); lines != nil {
			given := name.given(cmp.Or(changed["url"]...), changed["topic"])
			acts = append(acts, events.AdminAccessed{Operation: events.UpdateWebhook, Parameters: given})
			w.Paused, w.URL, w.Topics = w.Paused && w.URL == is.URL, is.URL, is.Topics // it was the old endpoint that was gone
		}
		if w.Paused {
			m.paused = append(m.paused, w.Name)
		}
		if !wanted.isChosen {
			return nil
		}
		return w.SetKey(is.Key, true, m.overlap, m.receivers.Now())
	})
	switch {
	case errors.Is(err, relay.ErrNoWebhook):
		if _, err := m.receivers.AddWebhook(ctx, is); err != nil {
			return err
		}
		_, lines = differences(nil, flagsOf(*is))
		return m.note(ctx, "+ webhook "+is.Name, append(lines, secretLine(webhooksKey, is.Name, wanted.isChosen)),
			events.AdminAccessed{Operation: events.AddWebhook, Parameters: name.given(is.URL, is.Topics)})
	case err != nil:
		return err
	case wanted.isChosen && !bytes.Equal(was.Key, is.Key):
		lines = append(lines, secretReplaced)
		acts = append(acts, events.AdminAccessed{Operation: events.RotateWebhook, Parameters: name.rotated(m.overlap)})
	case lines == nil:
		return nil
	}
	return m.note(ctx, "~ webhook "+is.Name, lines, acts...)
}

// isToGo decides about something that the file does not name. A whole section that is missing may be in another file, or cut off.
func (m *matching) isToGo(name, section string, hasSection bool) (bool, error) {
	switch {
	case !m.prune:
		m.unnamed = append(m.unnamed, strings.TrimSuffix(section, "s")+" "+name)
	case !hasSection:
		return false, fmt.Errorf("%s has no %s, or only that heading: to prune them all, write `%[2]s: {}`", m.wanted.path, section)
	}
	return m.prune, nil
}

func (m *matching) pruneClients(ctx context.Context) error {
	all, err := m.register.List(ctx)
	for _, client := range all {
		if err != nil || slices.ContainsFunc(m.wanted.clients, func(w wantedClient) bool { return w.key == client.ID }) {
			continue
		}
		var goes bool
		if goes, err = m.isToGo(client.ID, clientsKey, m.wanted.clients != nil); !goes {
			continue
		}
		if client.IsApp() || len(client.Scopes) == 0 { // a damaged row may have been an app's
			m.removedApps, m.touchedApp = append(m.removedApps, client.ID), true
		}
		removal := events.ClientChanged{Operation: events.RemoveClient, Client: client.ID}
		err = cmp.Or(m.register.Remove(ctx, client.ID), m.note(ctx, "- client "+client.ID, nil, removal.Access()))
	}
	return err
}

func (m *matching) pruneWebhooks(ctx context.Context) error {
	all, err := m.receivers.Webhooks(ctx)
	for _, webhook := range all {
		if err != nil || slices.ContainsFunc(m.wanted.webhooks, func(w wantedWebhook) bool { return w.key == webhook.Name }) {
			continue
		}
		var goes bool
		if goes, err = m.isToGo(webhook.Name, webhooksKey, m.wanted.webhooks != nil); !goes {
			continue
		}
		dropped, removing := m.receivers.RemoveWebhook(ctx, webhook.Name)
		err = cmp.Or(removing, m.note(ctx, "- webhook "+webhook.Name+", with "+typed.Counted(dropped, "waiting message"), nil,
			events.AdminAccessed{Operation: events.RemoveWebhook, Parameters: webhookName{webhook.Name}.parameters()}))
	}
	return err
}
