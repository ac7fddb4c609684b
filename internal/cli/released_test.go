package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
)

// Programs are written against these names. -update adds the new ones, and never drops one.
func TestNoReleasedNameIsGone(t *testing.T) {
	const path = "testdata/released.txt"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	released := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	current := slices.Concat(commandLineNames(), apiNames(t), kafkaNames(t))
	for _, name := range released {
		if !slices.Contains(current, name) {
			t.Errorf("%s was released, and is gone", name)
		}
	}

	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(released, current))))
	if *update {
		err = os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644)
	} else if len(all) > len(released) {
		err = fmt.Errorf("%d names are new: run `go test ./internal/cli -update`", len(all)-len(released))
	}
	if err != nil {
		t.Error(err)
	}
}

func commandLineNames() (names []string) {
	for _, command := range commands() {
		for _, f := range slices.Concat(command.AllFlags(false)...) {
			names = append(names, "identity "+command.Path()+" --"+f.Name) // a variable is named after its flag
		}
	}
	return names
}

func apiNames(t *testing.T) (names []string) {
	contract, err := openapi3.NewLoader().LoadFromFile("../../api/openapi.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for path, item := range contract.Paths.Map() {
		for method, operation := range item.Operations() {
			route := method + " " + path
			names = append(names, route)
			for _, p := range slices.Concat(item.Parameters, operation.Parameters) {
				names = append(names, route+" "+p.Value.In+" "+p.Value.Name)
			}
			if operation.RequestBody != nil {
				names = append(names, bodyNames(route+" takes ", operation.RequestBody.Value.Content)...)
			}
			if success := cmp.Or(operation.Responses.Status(200), operation.Responses.Status(204)); success != nil {
				names = append(names, bodyNames(route+" gives ", success.Value.Content)...)
			}
		}
	}
	return append(names, fieldNames("problem ", contract.Components.Schemas["Problem"].Value)...)
}

func kafkaNames(t *testing.T) (names []string) {
	for _, message := range []string{"user-signed-in", "user-upserted"} {
		var schema openapi3.Schema
		text, err := os.ReadFile("../../api/" + message + ".schema.json")
		if err := cmp.Or(err, schema.UnmarshalJSON(text)); err != nil {
			t.Fatal(err)
		}
		names = append(names, fieldNames("kafka "+message+" ", &schema)...)
	}
	return names
}

func bodyNames(prefix string, content openapi3.Content) (names []string) {
	for _, media := range content {
		if media.Schema != nil {
			names = append(names, fieldNames(prefix, media.Schema.Value)...)
		}
	}
	return names
}

func fieldNames(prefix string, schema *openapi3.Schema) (names []string) {
	for name, field := range schema.Properties {
		names = append(append(names, prefix+name), fieldNames(prefix+name+".", field.Value)...)
	}
	for _, part := range slices.Concat(schema.AllOf, schema.OneOf, schema.AnyOf, openapi3.SchemaRefs{schema.Items}) {
		if part != nil {
			names = append(names, fieldNames(prefix, part.Value)...)
		}
	}
	return names
}
