package staff

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// GroupRoles says which roles each of the provider's groups has.
type GroupRoles map[string][]Role

// An LDAP name holds commas and equal signs of its own.
const (
	ldapPart = `(?i:cn|ou|dc|o|c|l|st|uid)=(?:\\.|[^,=\\])+`
	ldapName = `(?:` + ldapPart + `,\s*)*` + ldapPart
)

var (
	isLDAPName = regexp.MustCompile(`^` + ldapName + `$`)
	afterComma = regexp.MustCompile(`,\s+`)
	groupRole  = regexp.MustCompile(`^(` + ldapName + `|[^,=]+?)\s*=\s*((?i:support|investigator|counsel|supervisor))\s*(?:,[,\s]*|$)`)
)

// ParseGroupRoles reads GROUP=ROLE pairs with commas between them.
func ParseGroupRoles(text string) (GroupRoles, error) {
	roles := GroupRoles{}
	for text = strings.Trim(text, ", \t\r\n"); text != "" || len(roles) == 0; {
		pair := groupRole.FindStringSubmatch(text)
		if pair == nil {
			return nil, fmt.Errorf("got %q, want GROUP=ROLE with a role of %v", text, Roles)
		}
		group := spelling(strings.TrimSpace(pair[1]))
		roles[group], text = append(roles[group], Role(strings.ToLower(pair[2]))), text[len(pair[0]):]
	}
	return roles, nil
}

func spelling(group string) string {
	if isLDAPName.MatchString(group) {
		return strings.Map(lower, afterComma.ReplaceAllString(group, ","))
	}
	return group
}

// lower leaves a look-alike such as İ alone, so that its group cannot pass for another.
func lower(r rune) rune {
	if small := unicode.ToLower(r); unicode.ToUpper(small) == r {
		return small
	}
	return r
}

func (r GroupRoles) of(groups []string) (roles []Role) {
	for _, group := range groups {
		withoutRoot := strings.TrimPrefix(group, "/") // Keycloak gives a group's path
		roles = slices.Concat(roles, r[spelling(group)], r[withoutRoot])
	}
	return slices.Compact(slices.Sorted(slices.Values(roles)))
}
