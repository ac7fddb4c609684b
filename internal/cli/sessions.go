package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/google/uuid"

	"pin.internal/identity/internal/cli/massrevoke"
	"pin.internal/identity/internal/cli/usersfile"
	"pin.internal/identity/internal/id"
)

type sessionsCommand struct {
	Revoke revokeCommand `cmd:"" help:"Revoke every session of the users in a file."`
}

func (*sessionsCommand) Help() string { return new(revokeCommand).Help() }

type revokeCommand struct {
	UsersFile  string    `required:"" placeholder:"FILE" help:"One user id to a line, or a CSV file with a column of them. At most 32 MiB."`
	Reason     nonEmpty  `required:"" placeholder:"TEXT" help:"Why, for the audit. At most 512 characters."`
	Column     nonEmpty  `placeholder:"NAME|N" help:"The column of user ids, if several could be."`
	Yes        bool      `help:"Do not ask first."`
	DryRun     bool      `help:"Only show what the file says."`
	Resume     uuid.UUID `placeholder:"RUN" help:"Finish an interrupted run, doing nothing twice."`
	ResultsDir string    `default:"." type:"existingdir" placeholder:"DIR" help:"Where revocation-RUN.csv gets a result for each user."`
	Parallel   int       `default:"64" help:"How many requests are in flight."`

	API apiSettings `embed:""`
}

func (*revokeCommand) Help() string {
	return "Exits with 1 if any row was bad, unknown or failed; the others are revoked all the same. Example:\n\n" +
		"  identity sessions revoke --users-file leaked.csv --reason \"Phishing wave\""
}

func (r *revokeCommand) Validate() error {
	if utf8.RuneCountInString(string(r.Reason)) > 512 || r.Parallel < 1 || r.Parallel > 256 {
		return errors.New("--reason takes at most 512 characters, and --parallel from 1 to 256")
	}
	return nil
}

func (r *revokeCommand) Run(ctx context.Context) error {
	list, err := r.read()
	if err != nil {
		return fmt.Errorf("%s: %w", r.UsersFile, err)
	}
	preview(list)
	if r.DryRun {
		fmt.Println("This was a dry run: nothing was revoked.")
		return unfinished(len(list.Bad))
	}

	run := massrevoke.Run{ID: cmp.Or(r.Resume, uuid.New()), Reason: string(r.Reason), Parallel: r.Parallel}
	path := filepath.Join(r.ResultsDir, fmt.Sprintf("revocation-%s.csv", run.ID))
	var known []massrevoke.Result
	if r.Resume != uuid.Nil {
		if known, err = massrevoke.ReadRevoked(path); err != nil {
			return fmt.Errorf("--resume needs that run's results, in --results-dir: %w", err)
		}
	}
	todo := withoutRevoked(list.Users, known)
	for _, bad := range list.Bad {
		known = append(known, massrevoke.Result{Line: bad.Line, Outcome: massrevoke.BadRow, Detail: bad.Reason})
	}
	if run.Client, err = r.API.connect(ctx); err != nil {
		return err
	}
	if !r.Yes && !confirm(ctx, fmt.Sprintf("Revoke every session of %s at %s?", counted(len(todo), "user"), r.API.URL)) {
		return errors.New("not confirmed, so nothing was revoked (--yes skips the question)")
	}
	return revokeAll(ctx, run, todo, known, path)
}

func (r *revokeCommand) read() (usersfile.List, error) {
	file, err := os.Open(r.UsersFile)
	if err != nil {
		return usersfile.List{}, errors.Unwrap(err)
	}
	defer file.Close()
	return usersfile.Read(file, string(r.Column))
}

func withoutRevoked(users []usersfile.Entry, revoked []massrevoke.Result) []usersfile.Entry {
	done := map[id.User]bool{}
	for _, result := range revoked {
		done[result.User] = true
	}
	return slices.DeleteFunc(users, func(entry usersfile.Entry) bool { return done[entry.User] })
}

func revokeAll(ctx context.Context, run massrevoke.Run, todo []usersfile.Entry, known []massrevoke.Result, path string) error {
	results, err := massrevoke.CreateResults(path, known)
	if err != nil {
		return err
	}
	fmt.Printf("Results go to %s. If this is interrupted, add: --resume %s\n", path, run.ID)
	bar, total := newProgress("Revoking"), len(known)+len(todo)
	stopped := run.Revoke(ctx, todo, func(result massrevoke.Result) error {
		done, err := results.Add(result)
		bar.show(float64(done) / float64(total))
		return err
	})
	bar.end()
	all, err := results.Close()
	users := summarise(all)
	if stopped != nil {
		return fmt.Errorf("stopped with %s left (%w); to go on, add: --resume %s", counted(total-len(all), "user"), stopped, run.ID)
	}
	return errors.Join(err, unfinished(len(all)-users))
}

func unfinished(rows int) error {
	if rows == 0 {
		return nil
	}
	return fmt.Errorf("%s could not be revoked: see the lines above", counted(rows, "row"))
}
