package logtest

import (
	"context"
	"sync"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/test/apitest"
)

// BackUp copies every table, for GoBack. It needs no pg_dump, and is much quicker. A log has only one backup.
func (l *Log) BackUp() {
	l.t.Helper()
	l.Exec(`do $$ declare t text; begin
		create schema backup;
		for t in select tablename from pg_tables where schemaname = 'public' loop
			execute format('create table backup.%1$I as table public.%1$I', t);
		end loop;
	end $$`)
}

// GoBack makes the database lose all that was written since BackUp. The stores then start with empty caches.
func (l *Log) GoBack() {
	l.t.Helper()
	l.Exec(`do $$ declare t text; list text; begin
		set local session_replication_role = replica; -- so that no trigger or foreign key notices
		for t in select tablename from pg_tables where schemaname = 'public' loop
			execute format('delete from public.%I', t);
		end loop;
		for t in select tablename from pg_tables where schemaname = 'backup' loop
			select string_agg(quote_ident(attname), ', ') into list from pg_attribute
			where attrelid = format('public.%I', t)::regclass and attnum > 0 and not attisdropped and attgenerated = '';
			execute format('insert into public.%1$I (%2$s) overriding system value select %2$s from backup.%1$I', t, list);
		end loop;
	end $$`)
	l.Stores = l.Over(l.Events)
	l.writer = l.Replica()
}

// RecordIn runs the recorder until the recovery record holds the whole log.
func (l *Log) RecordIn(record recovery.Record) {
	l.t.Helper()
	head, err := l.Events.Head(l.t.Context())
	apitest.NoError(l.t, err)
	var recording sync.WaitGroup
	defer recording.Wait()
	ctx, stop := context.WithCancel(l.t.Context())
	defer stop()
	recording.Go(func() { subscription.Run(ctx, l.DB, subscription.Recorder, l.Logger, record.Keep) })
	apitest.Eventually(l.t, "the record holds the whole log", func() bool {
		at, err := subscription.Bookmark(ctx, l.DB, subscription.Recorder)
		return err == nil && !at.Before(head)
	})
}
