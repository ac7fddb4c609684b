package admin

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/google/uuid"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

var (
	idPrefix    = regexp.MustCompile(`^[0-9A-Fa-f]{8,32}$`)
	notAnIDPart = words.Key("staff.not_an_id_part")
)

// findIDs completes an id that a table showed cut short.
func (a *API) findIDs(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	prefix := strings.ReplaceAll(f.Parameters(r, "prefix")["prefix"], "-", "")
	f.Check(idPrefix.MatchString(prefix), "prefix", notAnIDPart)
	if err := f.Err(); err != nil {
		return err
	}
	filledWith := func(digit string) uuid.UUID { return uuid.MustParse(prefix + strings.Repeat(digit, 32-len(prefix))) }
	return audited(r.Context(), a, w, by, accessOf(r, events.FindIDs, id.User{}), func() (wire.Page[wire.NamedID], error) {
		found, err := a.ReadModels.IDsBetween(r.Context(), filledWith("0"), filledWith("f"))
		return wire.Page[wire.NamedID]{Items: found}, err
	})
}
