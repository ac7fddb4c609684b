package staff

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
)

// clockLeeway is how far the provider's clock may be from ours.
const clockLeeway = time.Minute

// claims are parsed only when they are asked for, since providers give the others in every shape.
type claims map[string]json.RawMessage

type idToken struct {
	oidc.TokenClaims
	claims claims
}

func (t *idToken) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, &t.claims)
	c := t.claims
	var expires, issued oidc.Time
	err = errors.Join(err, c.read("exp", &expires), c.read("iat", &issued))
	t.TokenClaims = oidc.TokenClaims{
		Issuer: c.exactly("iss"), Subject: c.exactly("sub"), Nonce: c.exactly("nonce"), AuthorizedParty: c.exactly("azp"),
		Expiration: oidc.FromTime(expires.AsTime().Add(clockLeeway)), IssuedAt: oidc.FromTime(issued.AsTime().Add(-clockLeeway)),
	}
	return errors.Join(err, c.read("aud", &t.Audience))
}

// texts reads a string, the strings of a list, or the keys of a map that hold true or an object.
func texts(value json.RawMessage) (all []string) {
	var (
		one  string
		list []json.RawMessage
		keys claims
	)
	switch {
	case json.Unmarshal(value, &one) == nil:
		list = []json.RawMessage{value}
	case json.Unmarshal(value, &list) == nil:
	case json.Unmarshal(value, &keys) == nil:
		maps.DeleteFunc(keys, func(_ string, v json.RawMessage) bool { return string(v) != "true" && v[0] != '{' })
		return slices.Sorted(maps.Keys(keys))
	}
	for _, item := range list {
		if one = ""; json.Unmarshal(item, &one) == nil && one != "" {
			all = append(all, one)
		}
	}
	return all
}

func (c claims) read(name string, into json.Unmarshaler) error {
	if json.Unmarshal(c[name], into) != nil {
		return fmt.Errorf("the claim %q is missing or malformed", name)
	}
	return nil
}

// exactly is empty for anything but a string.
func (c claims) exactly(name string) (text string) {
	_ = json.Unmarshal(c[name], &text)
	return text
}

func (c claims) text(name string) string { return cmp.Or(texts(c[name])...) }

func (c claims) name() string { return cmp.Or(c.text("preferred_username"), c.text("email")) }

// at follows a path of names. One of those may hold dots itself, as a URL does.
func (c claims) at(path string) json.RawMessage {
	if value, found := c[path]; found {
		return value
	}
	for _, name := range slices.Sorted(maps.Keys(c)) {
		var inner claims
		if rest, leads := strings.CutPrefix(path, name+"."); leads && json.Unmarshal(c[name], &inner) == nil && inner.at(rest) != nil {
			return inner.at(rest)
		}
	}
	return nil
}

// Groups is what a provider has said of a person's groups.
type Groups struct {
	Names []string
	// Claims are the names of all that it gave, among which an operator may find the right one.
	Claims []string
	// TooMany says that it has left the groups out, as Entra does above 200.
	TooMany     bool
	UserinfoErr error
}

func (c claims) groups(path string) Groups {
	return Groups{
		Names: texts(c.at(path)), Claims: slices.Sorted(maps.Keys(c)),
		TooMany: c.at("_claim_names."+path) != nil || string(c["hasgroups"]) == "true",
	}
}

func (g *Groups) add(more Groups) {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	g.Names, g.Claims, g.TooMany = union(g.Names, more.Names), union(g.Claims, more.Claims), g.TooMany || more.TooMany
}
