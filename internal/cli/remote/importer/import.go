// Package importer carries the rows of an export to the service in batches, and accounts for each.
package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"hash/maphash"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/transfer/importfile"
	"pin.internal/identity/internal/transfer/portable"
)

// batchBytes keeps a request within the service's 64 KiB.
const batchBytes = 60 << 10

// The outcomes of a row that is never sent.
const (
	passedOver portable.Outcome = "passed-over"
	leftOut    portable.Outcome = "left-out"
)

// Import is one pass over a file.
type Import struct {
	importfile.Options
	Path            string
	Publish, DryRun bool
	// Client may be nil in a dry run.
	Client *apiclient.Client
}

// batch is a run of rows. Those with a blank result are to be sent.
type batch struct {
	rows    []importfile.Row
	results []portable.Result
	size    int
}

// Do shows visit each row with its result, in the file's order. One batch is sent at a time, so of two rows that clash the first wins.
func (im Import) Do(ctx context.Context, visit func(importfile.Row, portable.Result) error) error {
	batches := make(chan batch, 1)
	group, ctx := errgroup.WithContext(ctx)
	var unreadable error
	group.Go(func() error {
		defer close(batches)
		unreadable = im.read(ctx, batches)
		return nil // what was read before the fault is still accounted for
	})
	group.Go(func() error {
		earlier := earlierRows{map[uint64]struct{}{}, maphash.MakeSeed()}
		for b := range batches {
			if err := im.send(ctx, b); err != nil {
				return err
			}
			for i, row := range b.rows {
				if im.DryRun && b.results[i].Outcome == portable.Imported {
					b.results[i] = earlier.admit(row.User)
				}
				if err := visit(row, b.results[i]); err != nil {
					return err
				}
			}
		}
		return nil
	})
	err := group.Wait()
	return cmp.Or(err, unreadable)
}

func (im Import) read(ctx context.Context, batches chan<- batch) error {
	var b batch
	flush := func() error {
		select {
		case batches <- b:
			b = batch{}
		case <-ctx.Done():
		}
		return ctx.Err()
	}
	for row, err := range importfile.Read(im.Path, im.Options) {
		if err != nil {
			return cmp.Or(flush(), err)
		}
		line, err := json.Marshal(row.User)
		result := portable.Result{}
		switch {
		case row.PassedOver != "":
			result = portable.Result{Outcome: passedOver, Detail: row.PassedOver}
		case row.LeftOut != nil || err != nil:
			result = portable.Result{Outcome: leftOut, Detail: cmp.Or(row.LeftOut, err).Error()}
		case len(line) > batchBytes:
			result = portable.Result{Outcome: leftOut, Detail: "the account is larger than 60 KiB"}
		}
		if b.size+len(line) > batchBytes {
			if err := flush(); err != nil {
				return err
			}
		}
		b.rows, b.results, b.size = append(b.rows, row), append(b.results, result), b.size+len(line)+1
	}
	return flush()
}

func (im Import) send(ctx context.Context, b batch) error {
	form, asked := portable.Batch{Source: im.From, Publish: im.Publish, DryRun: im.DryRun}, []*portable.Result{}
	for i, row := range b.rows {
		if b.results[i].Outcome == "" {
			b.results[i].Outcome, form.Users, asked = portable.Imported, append(form.Users, row.User), append(asked, &b.results[i])
		}
	}
	if len(asked) == 0 || im.Client == nil {
		return nil
	}
	answer, err := im.post(ctx, form)
	if err != nil || len(answer.Items) != len(asked) {
		return cmp.Or(err, errors.New("the service did not answer for every user"))
	}
	for i, result := range answer.Items {
		*asked[i] = result
	}
	return nil
}

// CountryOfService asks with an empty batch. Any other country would give accounts to strangers' numbers.
func (im Import) CountryOfService(ctx context.Context) (phone.Country, error) {
	answer, err := im.post(ctx, portable.Batch{Source: im.From, DryRun: true})
	if err != nil {
		return "", err
	}
	return phone.ParseCountry(string(answer.DefaultCountry))
}

func (im Import) post(ctx context.Context, form portable.Batch) (portable.Results, error) {
	return apiclient.Post[portable.Results](ctx, im.Client, "/users/import", form)
}

// earlierRows lets a dry run find the clashes within a file. It keeps hashes, so that a million users take some 50 MiB.
type earlierRows struct {
	seen map[uint64]struct{}
	seed maphash.Seed
}

func (e earlierRows) admit(u portable.User) portable.Result {
	userID, number := maphash.Comparable(e.seed, u.ID), maphash.Comparable(e.seed, u.Phone)
	for _, clash := range []struct {
		key uint64
		portable.Result
	}{
		{userID ^ number, portable.Result{Outcome: portable.AlreadyImported}},
		{userID, portable.Result{Outcome: portable.IDTaken, Detail: "an earlier row has this id"}},
		{number, portable.Result{Outcome: portable.PhoneTaken, Detail: "an earlier row has this number"}},
	} {
		if _, seen := e.seen[clash.key]; seen {
			return clash.Result
		}
	}
	e.seen[userID], e.seen[number], e.seen[userID^number] = struct{}{}, struct{}{}, struct{}{}
	return portable.Result{Outcome: portable.Imported}
}
