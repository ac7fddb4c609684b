package staff

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGroupsAreConfiguredAsProvidersNameThem(t *testing.T) {
	roles, err := ParseGroupRoles(" Help desk=support, /Legal/Counsel = Counsel,cn=support,ou=groups,dc=example=investigator," +
		`CN=Leads\, EU, OU=Groups=supervisor, cn=risk=counsel, cn=support, `)
	if err != nil {
		t.Fatal(err)
	}
	for group, want := range map[string][]Role{
		"Help desk": {Support}, "/Help desk": {Support}, "/Sales/Help desk": nil, "/Legal/Counsel": {Counsel}, "Counsel": nil,
		"CN=Support, OU=Groups, DC=Example": {Investigator}, "ou=groups,dc=example": nil, `cn=leads\, eu,ou=groups`: {Supervisor},
		"cn": {Support}, "cn=support,ou=groups,dc=example": {Investigator}, "cn=r\u0130sk": nil, "cn=ris\u212a": nil, "CN=RISK": {Counsel},
	} {
		if diff := cmp.Diff(want, roles.of([]string{group})); diff != "" {
			t.Errorf("%s: %s", group, diff)
		}
	}
	for _, bad := range []string{"", "Desk", "=support", "Desk=suport, Leads=supervisor", "cn=desk,dc=example", "A=support B=counsel"} {
		if _, err := ParseGroupRoles(bad); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}
