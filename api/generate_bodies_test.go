package api

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// declareTypesIn declares a struct or an enum for each schema whose x-go is a name without a package.
func (s *source) declareTypesIn(contract node) {
	var declared []node
	owners := map[*yaml.Node]string{}
	contract.everywhere(func(schema node) {
		if properties := schema.own("properties"); properties.exists() {
			owners[properties.at] = strings.TrimPrefix(schema.text("x-go"), "*")
		}
		if schema.own("x-go").exists() && isOurs(schema.text("x-go")) && schema.own("type").exists() {
			declared = append(declared, schema)
		}
	})
	for _, schema := range declared {
		name := strings.TrimPrefix(schema.text("x-go"), "*")
		if s.comment(schema.text("description")); schema.get("enum").exists() {
			s.declareEnum(name, schema)
		} else {
			s.declareStruct(name, schema, owners)
		}
	}
}

func (s *source) declareEnum(name string, schema node) {
	s.line("type %s string\n\nconst (", name)
	names := schema.texts("x-go-names")
	for i, value := range schema.texts("enum") {
		if i == len(names) {
			names = append(names, goName(value))
		}
		s.line("%s %s = %q", names[i], name, value)
	}
	s.line(")\n")
}

// declareStruct embeds the owner of the properties that YAML merges in.
func (s *source) declareStruct(name string, schema node, owners map[*yaml.Node]string) {
	s.line("type %s struct {", name)
	for key, property := range schema.get("properties").entries() {
		if key == "<<" {
			s.line("%s", owners[property.at])
			continue
		}
		goType, tag, required := property.goType(key), key, slices.Contains(schema.texts("required"), key)
		isExact := property.own("$ref").exists() && property.own("x-go").exists()
		isMap := property.get("additionalProperties").exists() && !property.get("properties").exists()
		switch {
		case goType == "-":
			continue
		case required && property.text("nullable") == "true" && !isExact:
			goType = "*" + goType
		case !required && (isMap || property.text("type") == "array") && property.text("minItems") != "0":
			tag += ",omitempty"
		case !required || property.get("enum").exists(): // no enum has the empty string
			tag += ",omitzero"
		}
		s.comment(property.text("description"))
		s.line("%s %s `json:%q`", goName(key), goType, tag)
	}
	s.line("}\n")
}
