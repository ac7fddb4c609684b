package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pin.internal/identity/internal/cli/settings"
)

// Programs are written from the manual. So whoever drops or renames what it shows must also change the manual, and so notices.
func TestEveryNameThatTheManualShowsExists(t *testing.T) {
	pages, contract := read(t, "../../docs/*.md")+read(t, "../../README.md"), read(t, "../../api/*.yaml")+read(t, "../../api/*.json")
	var commandLine string
	for _, command := range commands() {
		commandLine += "identity " + command.Path() + "\n"
		for _, f := range slices.Concat(command.AllFlags(false)...) {
			asFile, _ := settings.FileVariable(f)
			commandLine += fmt.Sprintf("--%s %s %s\n", f.Name, f.Envs, asFile)
		}
	}
	for pattern, source := range map[string]string{
		`(?m)(?:^|\x60)(identity [a-z][a-z-]*(?: [a-z][a-z-]+)?)`: commandLine,
		`\x60(--[a-z-]+)`:                               commandLine + notOurs,
		`\b(IDENTITY_[A-Z_]*[A-Z])\b`:                   commandLine + contract + notOurs,
		`\x60(?:GET|POST|PUT|PATCH|DELETE) (/[\w/.-]+)`: contract + notOurs,
		`(?m)^ *identity .*? (--[a-z-]+)`:               commandLine,
		`\x60([a-z]+[A-Z]\w*)[\x60:]`:                   contract + notOurs,
	} {
		shown := regexp.MustCompile(pattern).FindAllStringSubmatch(pages, -1)
		if len(shown) == 0 {
			t.Errorf("%s finds nothing", pattern)
		}
		for _, match := range shown {
			if !regexp.MustCompile(regexp.QuoteMeta(match[1]) + `($|[^\w-])`).MatchString(source) {
				t.Errorf("the manual shows %s, which does not exist", match[1])
			}
		}
	}
}

func TestEveryLinkOfTheManualLeadsToAHeading(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	notes, _ := filepath.Glob("../*/README.md")
	for _, page := range slices.Concat(pages, notes, []string{"../../README.md", "../../CONTRIBUTING.md", "../../CHANGELOG.md"}) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(read(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
			if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchorsIn(read(t, target)), link[2]) {
				t.Errorf("%s has the dead link %s", page, link[0])
			}
		}
	}
}

func anchorsIn(page string) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		plain := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(plain, " ", "-"))
	}
	return anchors
}

// notOurs are other programs' names, and the few of ours that no contract lists.
const notOurs = `--oidc-email-claim --cookie-refresh --skip-jwt-bearer-tokens 
 /dev/sms /dev/email IDENTITY_POSTGRES_BIN IDENTITY_TEST_ESDB_URL IDENTITY_TEST_LONG
 publicUrl buildAuthorizationUrlWithPAR loadUserInfo dpopProof repeatsDropped authResponseHeaders defaultDeadline discoveryInterval
	gossipTimeout keepAliveInterval keepAliveTimeout maxDiscoverAttempts nodePreference tlsCaFile tlsVerifyCert userCertFile userKeyFile`

func read(t *testing.T, pattern string) (all string) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all += string(text)
	}
	return all
}
