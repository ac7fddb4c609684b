package words

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/language"
)

func placeholdersIn(tag language.Tag) map[string][]string {
	all := map[string][]string{}
	for _, m := range builtIn()[tag] {
		all[m.ID] = slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(m.Other, -1))))
	}
	return all
}

func TestEachBuiltInLanguageHasEveryTextWithTheSamePlaceholders(t *testing.T) {
	if diff := cmp.Diff(placeholdersIn(language.English), placeholdersIn(language.Russian)); diff != "" {
		t.Error(diff)
	}
	if _, err := ReadDir("catalogue"); err != nil {
		t.Error(err)
	}
}

func TestTheCatalogueHasExactlyTheKeysThatTheCodeUses(t *testing.T) {
	use, used := regexp.MustCompile(`(?:\bKey\(|[{( ](?:t|fill|count) )"([a-z_]+\.[a-z_]+)"`), map[string]bool{}
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".html") || strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			var source []byte
			source, err = os.ReadFile(path)
			for _, found := range use.FindAllSubmatch(source, -1) {
				used[string(found[1])] = true
			}
		}
		return err
	})
	keys := slices.Sorted(maps.Keys(placeholdersIn(language.English)))
	if diff := cmp.Diff(slices.Sorted(maps.Keys(used)), keys); diff != "" || err != nil {
		t.Errorf("%v (-used +in the catalogue):\n%s", err, diff)
	}
}

func readFiles(t *testing.T, files map[string]string) (Texts, error) {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return ReadDir(dir)
}

func TestAnOperatorOverridesTextsAndAddsLanguages(t *testing.T) {
	texts, err := readFiles(t, map[string]string{
		"DE.TOML": "\ufeff[language]\r\nname = 'Deutsch'\r\n\r\n[activity]\r\ntimes = {one = 'einmal', other = '{count}× {brand}'}\r\n",
		"tt.toml": `"page.back" = "Артка"`, "no.toml": `page.back = "Tilbake"`, "de.toml~": "", "old": "",
		"en.toml":    `page.back = "Go back"`,
		"en_GB.toml": `sms.code = "Your code: {code}"`, "ru.toml": "",
		"README.md": "Ours", ".de.toml.swp": "",
	})
	if err != nil {
		t.Fatal(err)
	}
	c, err := New(Operator{Brand: "{count}", Texts: texts}, language.Russian)
	if err != nil {
		t.Fatal(err)
	}
	times := Key("activity.times")
	got := []string{
		c.In("de-AT").Say(times.Counting(1)), c.In("de").Say(times.Counting(2)), c.In("ru").Say(times.Counting(22)),
		c.In("de").Say(Key("page.back")), c.In("en-GB").Say(Key("page.back")), c.In("en").Say(Key("page.cancel")),
		c.In("de").Name, c.In("en-GB").Name, c.In("fr").Name, c.In("tt").Say(Key("page.back")), c.In("nb-NO").Name,
		c.In("no").Say(times.Counting(22)), c.In("en-GB").Say(Key("sms.code_for_app")),
	}
	want := []string{
		"einmal", "2× {count}", "22 раза", "Назад", "Go back", "Cancel", "Deutsch", "en-GB", "Русский", "Артка", "no",
		"22 раза", "Your code: {code}",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestALanguageThatIsNotSpokenGetsTheDefaultAndNotItsNeighbour(t *testing.T) {
	c, _ := New(Operator{}, language.AmericanEnglish)
	for _, tag := range []string{"de", "uk", "kk", "be", ""} {
		if in, spoken := c.Match(language.Make(tag)); spoken || in.Tag != language.English {
			t.Errorf("%q gets %s", tag, in.Tag)
		}
	}
	if _, err := New(Operator{}, language.German); err == nil {
		t.Error("a default language without texts is taken")
	}
}

func TestAWrongFileIsRefusedWithItsKeyAndItsFault(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"de.toml", `page.bakc = "Zurück"`, "de.toml: page.bakc: there is no such key"},
		{"de.toml", `sms.code = "{kode} {code}"`, "sms.code: {kode} is not one of its placeholders, which are [{brand} {code}]"},
		{"de.toml", `sms.code = "{{code}}"`, "{{code}} is not one"},
		{"de.toml", `sms.code = "{code"`, "{ is not one"},
		{"de.toml", `sms.code = "Hallo"`, "must contain {code}"},
		{"de.toml", `page.back = " "`, "the text is empty"},
		{"de.toml", `page.back = {one = "a", other = "b"}`, "no plural forms"},
		{"de.toml", `activity.times.one = "einmal"`, "other is missing"},
		{"de.toml", `language.time = "31.12.2024 18:30"`, "must contain {day}"},
		{"de.toml", `language.months = "Januar"`, "twelve names"},
		{"de.toml", `message.sms = "{what} {circumstances}"`, "must contain {advice}"},
		{"de.toml", `message.sms = "{what} {advice}"`, "must contain {circumstances}"},
		{"de.toml", `activity.times = {one = " ", other = "oft"}`, "the text is empty"},
		{"fr.toml", "# to do", "fr.toml has no texts"},
		{"de.toml", "page.back = 5\nactivity.times.others = 'a'", "page.back: want a text in quotes\nde.toml: activity.times.others"},
		{"de.toml", "[page]\nback = Zurück", "line 2"},
		{"de.toml", "page.back = 'Zur\xfcck'", "UTF-8"},
		{"de.yaml", "", "such as de.toml"},
		{"german.toml", "", "such as de.toml"},
		{"notes.txt", "", "has no file"},
	} {
		if _, err := readFiles(t, map[string]string{c.name: c.text}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %q: got %v, want %s", c.name, c.text, err, c.want)
		}
	}
}
