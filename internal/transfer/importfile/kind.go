package importfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/transfer/usersfile"
)

var (
	archiveStart   = regexp.MustCompile(`^(PK\x03\x04|\x1f)`)
	jsonStart      = regexp.MustCompile(`^[\s\[]*\{`)
	jsonlStart     = regexp.MustCompile(`^\s*\{[ \t]*"[^\r\n]*(\}|$)`)
	realmMember    = regexp.MustCompile(`(?i)"(realm|users)"\s*:`)
	supabaseMember = regexp.MustCompile(`"encrypted_password"\s*:`)
	// The Admin API lists users without their credentials.
	usernameMember = regexp.MustCompile(`"username"\s*:`)
	supabaseColumn = regexp.MustCompile(`(?i)encrypted.?password`)
)

// checkKind tells from the start of a file that it is not what the caller took it for.
func checkKind(head []byte, from events.Source) error {
	looksLike := from
	switch isJSON := jsonStart.Match(head); {
	case usersfile.IsSQLDump(head):
		return fmt.Errorf("%w: load it into a database, and export the users from there as docs/migrating.md says", usersfile.ErrSQLDump)
	case archiveStart.Match(head):
		return errors.New("this is an archive or a workbook: unpack it, or export it as CSV")
	case bytes.IndexByte(head, 0) >= 0:
		return errors.New("this is not UTF-8 text: if it is text, name its encoding, such as --encoding utf-16")
	case isJSON && realmMember.Match(head):
		looksLike = events.Keycloak
	case isJSON && supabaseMember.Match(head):
		return errors.New("this looks like Supabase's users as JSON: export them as CSV, and use --from supabase")
	case isJSON && from == events.Keycloak && usernameMember.Match(head):
		return errors.New("this is not a realm or a users file: make one with kc.sh export, since the Admin API gives no passwords")
	case jsonlStart.Match(head):
		looksLike = events.JSONL
	case supabaseColumn.Match(head):
		looksLike = events.Supabase
	case from == events.JSONL && len(bytes.TrimSpace(head)) > 0:
		return errors.New("this is not jsonl, which has one whole JSON object on each line, and no list around them")
	}
	if looksLike != from {
		return fmt.Errorf("this looks like a %s file, not a %s one: use --from %[1]s", looksLike, from)
	}
	return nil
}
