package archive

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"pin.internal/identity/internal/platform/wait"
)

const (
	checkInEvery = time.Second
	// goneAfter is how long a replica that is silent still counts as running.
	goneAfter = 10 * time.Second
)

// askReplicas returns once every running replica has read a file. Each has its own IDENTITY_ARCHIVE_URL, keys and mounts.
func (a *Archive) askReplicas(ctx context.Context, f File) error {
	waiting, cancel := context.WithTimeout(ctx, 2*goneAfter)
	defer cancel()
	for question := f.Name + " " + rand.Text(); ; wait.For(ctx, checkInEvery/10) {
		var (
			running, silent int
			problem         string
		)
		err := a.db.QueryRow(waiting, `with asked as (update replicas set asked = $1 where seen_at > now() - $2::interval returning *)
			select count(*), count(*) filter (where answered <> $1), coalesce(max(problem) filter (where answered = $1), '') from asked`,
			question, goneAfter).Scan(&running, &silent, &problem)
		switch {
		case err != nil:
			return fmt.Errorf("nothing was archived, as not every replica has said that it can read the archive: %w", err)
		case running == 0:
			return errors.New("nothing was archived, as no replica runs to show that it can read the archive")
		case problem != "":
			return fmt.Errorf("nothing was archived, as a replica cannot read the new file: give all the same IDENTITY_ARCHIVE_URL (%s)",
				problem)
		case silent == 0:
			return nil
		}
	}
}

// Attend lists this replica, and reads the files that it is asked to, until ctx ends.
func (a *Archive) Attend(ctx context.Context) {
	self := rand.Text()
	for range wait.Every(ctx, checkInEvery) {
		var asked, answered string
		err := a.db.QueryRow(ctx, `with gone as (delete from replicas where seen_at < now() - interval '1h' and id <> $1)
			insert into replicas (id, seen_at) values ($1, now()) on conflict (id) do update set seen_at = now() returning asked, answered`,
			self).Scan(&asked, &answered)
		if err == nil && asked != answered {
			_, _ = a.db.Exec(ctx, `update replicas set answered = $2, problem = $3 where id = $1`, self, asked, a.problemWith(ctx, asked))
		}
	}
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkInEvery)
	defer cancel()
	_, _ = a.db.Exec(leaving, `delete from replicas where id = $1`, self) // if this fails, the row expires by itself
}

func (a *Archive) problemWith(ctx context.Context, question string) string {
	ctx, cancel := context.WithTimeout(ctx, goneAfter/2)
	defer cancel()
	name, _, _ := strings.Cut(question, " ")
	if !filepath.IsLocal(name) {
		return "that is no file of the archive"
	}
	if _, err := a.files.Read(ctx, name, 0, 1); err != nil {
		return err.Error()
	}
	return ""
}
