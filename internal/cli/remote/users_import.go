package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/cli/remote/importer"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/transfer/importfile"
	"pin.internal/identity/internal/transfer/portable"
)

type importUsers struct {
	File                 string            `arg:"" type:"path" help:"The file, or the folder that kc.sh export wrote."`
	From                 events.Source     `required:"" enum:"keycloak,supabase,jsonl" placeholder:"SOURCE" help:"keycloak, supabase or jsonl."`
	PhoneAttribute       terminal.NonEmpty `placeholder:"NAME" help:"Keycloak's attribute for the phone, if it is not phoneNumber or the like. Or the word username."`
	DefaultCountry       string            `env:"IDENTITY_DEFAULT_COUNTRY" placeholder:"CODE" help:"The country of a number without a country code. By default, the service's."`
	Encoding             terminal.NonEmpty `placeholder:"NAME" help:"The encoding of a file that is not UTF-8, such as windows-1251."`
	WithoutSecondFactors bool              `help:"Import a Supabase file that does not show who has a second factor. Those users come without it."`
	TrustNumbers         bool              `help:"Import numbers that no SMS is known to have confirmed. Whoever holds one can sign in."`
	Publish              bool              `help:"Tell the users topic of each user."`
	Yes                  bool              `help:"Do not preview or ask first."`
	DryRun               bool              `help:"Only preview."`
	ResultsDir           string            `default:"." type:"existingdir" placeholder:"DIR" help:"Where a CSV file gets the rows that are left out."`

	API apiSettings `embed:""`
}

func (*importUsers) Help() string {
	return "It never overwrites an account, so an interrupted import is simply run again. Exits with 1 if any row is left out."
}

func (c *importUsers) Run(ctx context.Context) (err error) {
	check := &settings.Check{}
	run := importer.Import{Path: c.File, Publish: c.Publish, Options: importfile.Options{
		From: c.From, Now: time.Now(), PhoneAttribute: string(c.PhoneAttribute), Encoding: string(c.Encoding),
		Country: settings.Parse(check, "DEFAULT_COUNTRY", cmp.Or(c.DefaultCountry, settings.DefaultCountry), phone.ParseCountry),
	}}
	if err := check.Err(); err != nil {
		return err
	}
	if c.DryRun && c.API.URL == "" {
		fmt.Println("Without IDENTITY_URL, this does not look for clashes with the service's accounts.")
	} else if run.Client, err = c.API.connect(ctx); err != nil {
		return err
	}
	if c.DefaultCountry == "" && run.Client != nil {
		if run.Country, err = run.CountryOfService(ctx); err != nil {
			return err
		}
	}
	fmt.Printf("A number without a country code is taken to be of %s.\n", run.Country)
	results := filepath.Join(c.ResultsDir, fmt.Sprintf("import-%s.csv", uuid.New()))
	unfit := c.readThrough(ctx, run)
	if unfit != nil && !c.DryRun {
		return unfit
	}
	if c.DryRun || !c.Yes {
		run.DryRun = true
		preview, err := importOnce(ctx, run, "Checking", results)
		if err != nil || c.DryRun || preview.Imported == 0 {
			return cmp.Or(err, errors.Join(unfit, preview.Err()))
		}
		if !terminal.Confirm(ctx, fmt.Sprintf("Import %s into %s?", typed.Counted(preview.Imported, "user"), c.API.URL)) {
			return errors.New("not confirmed, so nothing was imported (--yes skips the question)")
		}
	}
	run.DryRun = false
	tally, err := importOnce(ctx, run, "Importing", results)
	if err != nil {
		return fmt.Errorf("%w; run it again to go on", err)
	}
	return tally.Err()
}

// readThrough finds what is wrong with the whole input, such as a second realm, before anyone is imported for good.
func (c *importUsers) readThrough(ctx context.Context, run importer.Import) (err error) {
	weakened := make(map[importfile.Weakening]int)
	bar := terminal.NewProgress("Reading")
	defer bar.End()
	for row, err := range importfile.Read(run.Path, run.Options) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		bar.Show(row.Progress)
		for _, how := range row.Weakenings {
			weakened[how]++
		}
	}
	allowed := map[importfile.Weakening]bool{importfile.UnknownFactors: c.WithoutSecondFactors, importfile.UnprovenNumber: c.TrustNumbers}
	for _, how := range slices.Sorted(maps.Keys(weakened)) {
		if !allowed[how] {
			err = errors.Join(err, fmt.Errorf("nobody is imported, as %d of the users %s", weakened[how], how))
		}
	}
	return err
}

func importOnce(ctx context.Context, run importer.Import, doing, resultsPath string) (*importer.Tally, error) {
	tally, bar := importer.NewTally(resultsPath), terminal.NewProgress(doing)
	err := run.Do(ctx, func(row importfile.Row, result portable.Result) error {
		bar.Show(row.Progress)
		return tally.Add(row, result)
	})
	bar.End()
	if err = cmp.Or(err, tally.Close()); tally.Rows > 0 {
		tally.Print(os.Stdout, run.DryRun)
	}
	return tally, err
}
