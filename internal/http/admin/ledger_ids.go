package admin

import (
	"regexp"
	"strings"

	"github.com/google/uuid"

	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

var idPrefix = regexp.MustCompile(`^[0-9A-Fa-f]{8,32}$`)

func idPrefixOf(c *web.Call, in findIdsInput) string {
	prefix := strings.ReplaceAll(in.Prefix, "-", "")
	c.Invalid.Check(idPrefix.MatchString(prefix), "prefix", words.Key("staff.not_an_id_part"))
	return prefix
}

// findIDs completes an id that a table showed cut short.
func (a *API) findIDs(c *web.Call, prefix string) (wire.Page[wire.NamedID], error) {
	filledWith := func(digit string) uuid.UUID { return uuid.MustParse(prefix + strings.Repeat(digit, 32-len(prefix))) }
	return onePage(a.ReadModels.IDsBetween(c.Ctx, filledWith("0"), filledWith("f")))
}
