package api

import (
	"bytes"
	"flag"
	"fmt"
	"go/format"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the Go files that come from openapi.yaml")

// audiences are the packages under internal/http, by the start of their routes' paths. The routes of OAuth and of Shared Signals
// have the formats of their own standards, so nothing is generated for them.
var audiences = map[string][]string{
	"public":   {"/api/investors/auth/", "/api/v1/auth/"},
	"account":  {"/api/investors/me"},
	"admin":    {"/api/admin/"},
	"machines": {"/api/internal/v1/sessions/", "/api/internal/v1/audit/", "/api/internal/v1/approvals/"},
}

func TestTheGeneratedCodeFollowsTheContract(t *testing.T) {
	contract, err := parse(OpenAPI)
	if err != nil {
		t.Fatal(err)
	}
	var bodies, routes source
	bodies.declareTypesIn(contract)
	for name, prefixes := range audiences {
		var inputs source
		inputs.declareInputs(operationsUnder(contract, prefixes...), name == "admin", &bodies)
		inputs.keepIn(t, "../internal/http/"+name+"/inputs.gen.go")
	}
	for _, op := range operationsUnder(contract, "/api/") {
		routes.declareRoute(op)
	}
	bodies.keepIn(t, "../internal/wire/bodies.gen.go")
	routes.keepIn(t, "../internal/wire/routes.gen.go")
}

// source is a Go file without its head.
type source struct{ bytes.Buffer }

func (s *source) line(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

func (s *source) comment(text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		s.line("// %s", strings.TrimSpace(line))
	}
}

const internal = "pin.internal/identity/internal/"

// importable has the packages whose types an x-go key may name.
var importable = []string{
	"encoding/json", "time", "github.com/google/uuid", "github.com/gorilla/mux", internal + "auth/secret", internal + "events",
	internal + "http/web", internal + "platform/fault", internal + "platform/geo", internal + "platform/id", internal + "platform/phone",
	internal + "projections", internal + "user", internal + "wire",
}

// keepIn fails the test if the file says something else, or rewrites the file under -update.
func (s *source) keepIn(t *testing.T, file string) {
	name := path.Base(path.Dir(file))
	code := regexp.MustCompile(`\b`+name+`\.([A-Z])`).ReplaceAllString(s.String(), "$1") // a package does not name itself
	head := "// Code generated from api/openapi.yaml by `go test ./api -update`. DO NOT EDIT.\n\npackage " + name + "\n\nimport (\n"
	for _, p := range importable {
		if regexp.MustCompile(`\b` + path.Base(p) + `\.[A-Z]`).MatchString(code) {
			head += fmt.Sprintf("%q\n", p)
		}
	}
	want, err := format.Source([]byte(head + ")\n\n" + code))
	if err == nil && *update {
		err = os.WriteFile(file, want, 0o644)
	}
	if got, _ := os.ReadFile(file); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s does not follow openapi.yaml: run `go test ./api -update` (%v)", file, err)
	}
}
