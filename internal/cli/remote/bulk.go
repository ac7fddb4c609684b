package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/alecthomas/kong"
	"github.com/google/uuid"

	"pin.internal/identity/internal/cli/remote/bulk"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/transfer/usersfile"
)

// bulkChange is what the commands that work through a file of users share.
type bulkChange struct {
	UsersFile  string            `required:"" placeholder:"FILE" help:"User ids or phone numbers: one to a line, or a column of a CSV or .xlsx file. At most 32 MiB."`
	Reason     terminal.NonEmpty `required:"" placeholder:"TEXT" help:"Why, for the audit. At most 512 characters."`
	Column     terminal.NonEmpty `placeholder:"NAME|N" help:"The column of users, if several could be."`
	Sheet      terminal.NonEmpty `placeholder:"NAME" help:"The sheet of an .xlsx file, if several could be."`
	Encoding   terminal.NonEmpty `placeholder:"NAME" help:"The encoding of a text file that is not UTF-8, such as windows-1251."`
	Yes        bool              `help:"Do not ask first."`
	DryRun     bool              `help:"Only show what the file says, and check that its users exist."`
	Resume     uuid.UUID         `placeholder:"RUN" help:"Finish an interrupted run, doing nothing twice."`
	ResultsDir string            `default:"." type:"existingdir" placeholder:"DIR" help:"Where a CSV file gets a result for each row."`
	Parallel   int               `default:"64" help:"How many requests are in flight."`

	API apiSettings `embed:""`
}

func (*bulkChange) Help() string {
	return "Exits with 1 if any row was bad, unknown or failed; the others are done all the same."
}

// Run serves the commands that have no flags of their own.
func (b *bulkChange) Run(ctx context.Context, action bulk.Action) error {
	return b.run(ctx, action, usersfile.Options{})
}

// WithBulk adds a command for each action that needs no flags of its own. Its option gives each bulk command its action.
func (c *Commands) WithBulk(actions []bulk.Action) kong.Option {
	for _, a := range slices.DeleteFunc(slices.Clone(actions), func(a bulk.Action) bool { return a.Help == "" }) {
		example := "identity users " + a.Command + ` --users-file wave.csv --reason "Phishing wave"`
		tag := fmt.Sprintf(`cmd:"" name:%q help:%q example:%q`, a.Command, a.Help, example)
		field := reflect.StructField{Name: "Command", Type: reflect.TypeFor[bulkChange](), Tag: reflect.StructTag(tag)}
		c.Users.Plugins = append(c.Users.Plugins, reflect.New(reflect.StructOf([]reflect.StructField{field})).Interface())
	}
	return kong.BindToProvider(func(typed *kong.Context) bulk.Action {
		return actions[slices.IndexFunc(actions, func(a bulk.Action) bool { return a.Command == typed.Selected().Name })]
	})
}

func (b *bulkChange) run(ctx context.Context, action bulk.Action, columns usersfile.Options) (err error) {
	if utf8.RuneCountInString(string(b.Reason)) > 512 || b.Parallel < 1 || b.Parallel > 256 {
		return errors.New("--reason takes at most 512 characters, and --parallel from 1 to 256")
	}
	list, err := b.read(columns)
	if err != nil {
		return fmt.Errorf("%s: %w", b.UsersFile, err)
	}
	preview(list)
	if b.DryRun && b.API.URL == "" {
		fmt.Println("This was a dry run without IDENTITY_URL, so it has not checked that these users exist.")
		return unfinished(len(list.Bad), action)
	}
	run := bulk.Run{ID: cmp.Or(b.Resume, uuid.New()), Action: action, Reason: string(b.Reason), Parallel: b.Parallel}
	if run.Client, err = b.API.connect(ctx); err != nil {
		return err
	}
	todo, known, err := b.plan(ctx, run, list)
	switch {
	case err != nil:
		return err
	case b.DryRun:
		fmt.Printf("This was a dry run: nothing was %s. It would be for %s.\n", action.Done, typed.Counted(countUsers(todo), "user"))
		return unfinished(len(known)-countDone(known, action), action)
	case !b.Yes && !terminal.Confirm(ctx, question(action, todo, b.API.URL)):
		return fmt.Errorf("not confirmed, so nothing was %s (--yes skips the question)", action.Done)
	}
	return carryOut(ctx, run, todo, known, b.resultsPath(run))
}

func (b *bulkChange) read(options usersfile.Options) (usersfile.List, error) {
	file, err := os.Open(b.UsersFile)
	if err != nil {
		return usersfile.List{}, errors.Unwrap(err)
	}
	defer file.Close()
	options.Column, options.Sheet, options.Encoding = string(b.Column), string(b.Sheet), string(b.Encoding)
	return usersfile.Read(file, options)
}

func (b *bulkChange) resultsPath(run bulk.Run) string {
	return filepath.Join(b.ResultsDir, fmt.Sprintf("%s-%s.csv", run.Action.Noun, run.ID))
}

// plan returns what is left to do, and the results that are known without doing it.
func (b *bulkChange) plan(ctx context.Context, run bulk.Run, list usersfile.List) (todo []usersfile.Entry, known []bulk.Result, err error) {
	if b.Resume != uuid.Nil {
		if known, err = bulk.ReadDone(b.resultsPath(run), run.Action); err != nil {
			return nil, nil, fmt.Errorf("--resume needs that run's results, in --results-dir: %w", err)
		}
	}
	if list.SessionColumn != "" { // the results name no device, so each is asked again under its key
		known = nil
	}
	todo, failed, err := run.LookUp(ctx, list.Entries, b.DryRun)
	if err != nil {
		return nil, nil, err
	}
	todo, failed = bulk.Remaining(todo, failed, known)
	printFailures(failed, run.Action)
	for _, bad := range list.Bad {
		known = append(known, bulk.Result{Line: bad.Line, Outcome: bulk.BadRow, Detail: bad.Reason})
	}
	return todo, append(known, failed...), nil
}

func carryOut(ctx context.Context, run bulk.Run, todo []usersfile.Entry, known []bulk.Result, path string) error {
	results, err := bulk.CreateResults(path, known)
	if err != nil {
		return err
	}
	resume := "--resume " + run.ID.String()
	if since := run.Action.UndoSince; !since.IsZero() {
		resume += " --undo-since " + terminal.RFC3339(since)
	}
	fmt.Printf("Results go to %s. If this is interrupted, add: %s\n", path, resume)
	bar, total := terminal.NewProgress("Working"), len(known)+len(todo)
	stopped := run.Do(ctx, todo, func(result bulk.Result) error {
		done, err := results.Add(result)
		bar.Show(float64(done) / float64(total))
		return err
	})
	bar.End()
	all, err := results.Close()
	printFailures(all[len(known):], run.Action)
	summarise(all, run.Action)
	if errors.Is(stopped, fault.Forbidden) {
		return fmt.Errorf("%w: a hold needs a client with the scope ledger:hold, and any other change the admin system's", stopped)
	}
	if stopped != nil {
		return fmt.Errorf("stopped with %s left (%w); to go on, add: %s", typed.Counted(total-len(all), "row"), stopped, resume)
	}
	return errors.Join(err, unfinished(len(all)-countDone(all, run.Action), run.Action))
}
