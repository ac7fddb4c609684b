package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

type operation struct {
	node
	method, path string
}

func operationsUnder(contract node, prefixes ...string) (all []operation) {
	for path, methods := range contract.get("paths").entries() {
		for method, op := range methods.entries() {
			if slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(path, p) }) && op.own("operationId").exists() {
				all = append(all, operation{op, strings.ToUpper(method), path})
			}
		}
	}
	return all
}

func (op operation) name() string { return op.text("operationId") + "Route" }

func (op operation) body() node {
	return op.get("requestBody", "content", "application/json", "schema")
}

func (s *source) declareRoute(op operation) {
	var scope string
	for _, way := range op.get("security").items() {
		scope += strings.Join(way.texts("machine"), "")
	}
	s.comment(op.text("summary"))
	s.line("var %s = Route{Method: %q, Path: %q, Scope: %q}\n", goName(op.name()), op.method, op.path, scope)
}

// field is one value of a request.
type field struct {
	node
	name, in string
	required bool
}

// fields leaves out each header that has no x-go, since those are read for every route alike.
func (op operation) fields() (all []field) {
	for _, p := range op.get("parameters").items() {
		if p.text("in") != "header" || p.get("schema", "x-go").exists() {
			all = append(all, field{p.get("schema"), p.text("name"), p.text("in"), p.text("required") == "true"})
		}
	}
	for name, property := range op.body().get("properties").entries() {
		all = append(all, field{property, name, "body", slices.Contains(op.body().texts("required"), name)})
	}
	return all
}

// inputType is shared by the operations that have the same x-go-input.
func (op operation) inputType() string {
	if len(op.fields()) == 0 {
		return "web.NoInput"
	}
	return cmp.Or(op.text("x-go-input"), op.text("operationId")+"Input")
}

// declareInputs declares each operation's input, and the code that reads it. A strict one refuses what the contract does not name.
func (s *source) declareInputs(all []operation, strict bool, wire *source) {
	for _, op := range all {
		s.declareReader(op, strict)
		input := op.inputType()
		users := slices.DeleteFunc(slices.Clone(all), func(other operation) bool { return other.inputType() != input })
		switch name, isShared := strings.CutPrefix(input, "wire."); {
		case users[0] != op || input == "web.NoInput":
		case isShared: // commands and clients use it too
			wire.declareInput(name, users, true)
			s.declareIndex(name, users)
		default:
			s.declareInput(input, users, false)
		}
	}
}

// declareIndex lets several routes with one input be served from a list.
func (s *source) declareIndex(input string, users []operation) {
	if len(users) > 1 {
		s.line("var routesOf%s = map[wire.Route]web.Operation[wire.%[1]s]{", input)
		for _, op := range users {
			s.line("wire.%s: %s,", goName(op.name()), op.name())
		}
		s.line("}\n")
	}
}

// declareInput gives a type that clients send the tags of its body.
func (s *source) declareInput(name string, users []operation, isSent bool) {
	var lines []string
	for _, op := range users {
		for _, f := range op.fields() {
			line := goName(f.name) + " " + f.goType(f.name)
			if isSent {
				line += fmt.Sprintf(" `json:%q`", map[bool]string{true: f.name + ",omitzero", false: "-"}[f.in == "body"])
			}
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	s.line("type %s struct {\n%s\n}\n", name, strings.Join(lines, "\n"))
}

func (s *source) declareReader(op operation, strict bool) {
	var body, query []string
	for _, f := range op.fields() {
		switch f.in {
		case "body":
			body = append(body, fmt.Sprintf("%s %s `json:%q`", goName(f.name), f.jsonType(), f.name))
		case "query":
			query = append(query, fmt.Sprintf("%q", f.name))
		}
	}
	s.line("var %s = web.Operation[%s]{Route: wire.%s, Read: func(c *web.Call) (in %[2]s, err error) {", op.name(), op.inputType(),
		goName(op.name()))
	if body != nil {
		decode := "Decode"
		if strict || op.body().text("additionalProperties") == "false" {
			decode = "DecodeStrictly"
		}
		s.line("var body struct {\n%s\n}\nerr = web.%s(c.R, &body)", strings.Join(body, "\n"), decode)
	}
	if strict && op.text("x-go-any-query") != "true" {
		s.line("c.ReadQueryStrictly(%s)", strings.Join(query, ", "))
	} else if query != nil {
		s.line("c.ReadQuery(%s)", strings.Join(query, ", "))
	}
	for _, f := range op.fields() {
		s.read(f)
	}
	s.line("return in, err\n}}\n")
}

// isText reports whether the field arrives as a string, whatever its Go type. A secret stays a secret.Text throughout.
func (f field) isText() bool {
	return f.in != "body" || f.text("type") == "string" && f.text("x-go") != "secret.Text"
}

// mayBeAbsent reports whether an absent field differs from an empty one, which is then refused.
func (f field) mayBeAbsent() bool { return f.isText() && strings.HasPrefix(f.text("x-go"), "*") }

func (f field) jsonType() string {
	switch kind := f.text("type"); {
	case f.mayBeAbsent():
		return "*string"
	case f.isText():
		return "string"
	case f.text("x-go-read") == "OptionalBool":
		return "web.OptionalBool"
	case kind == "boolean" && f.required:
		return "*bool"
	case kind == "integer":
		return "*int"
	}
	return f.goType(f.name)
}

func (s *source) read(f field) {
	into, from := "in."+goName(f.name), fmt.Sprintf(map[string]string{
		"path": "mux.Vars(c.R)[%[1]q]", "query": "c.Query[%[1]q]", "header": "c.R.Header.Get(%[1]q)", "body": "body.%[2]s",
	}[f.in], f.name, goName(f.name))
	if !f.mayBeAbsent() {
		s.line("%s", f.conversion(into, from))
		return
	}
	if f.in == "body" {
		if f.required {
			s.line("c.Invalid.Check(%s != nil, %q, web.Required)", from, f.name)
		}
		s.line("if %s != nil {\ntext := *%[1]s", from)
	} else {
		s.line("if text, given := %s; given {", from)
	}
	s.line("var value %s\n%s", f.text("x-go")[1:], f.conversion("value", "text"))
	s.line("c.Invalid.Check(text != \"\", %q, web.Empty)\n%s = &value\n}", f.name, into)
}

// conversion returns the statements that check a value and store it.
func (f field) conversion(into, from string) string {
	goType, reader, limit := strings.TrimPrefix(f.goType(f.name), "*"), f.text("x-go-read"), f.text("maxLength")
	if f.text("type") == "integer" && f.in == "body" {
		from = "web.Digits(" + from + ")"
	}
	var required string
	if f.required && f.in != "path" {
		required = fmt.Sprintf("c.Invalid.Require(%q, %s)\n", f.name, from)
	}
	check := func(method string, args ...string) string {
		return fmt.Sprintf("c.Invalid.%s(%s)", method, strings.Join(append([]string{fmt.Sprintf("%q", f.name), from}, args...), ", "))
	}
	least, most, otherwise := f.text("minimum"), f.text("maximum"), cmp.Or(f.text("default"), "0")

	switch {
	case reader == "Line":
		line := into + " = " + check("Line", limit)
		return strings.TrimSpace(line + "\n" + strings.Replace(required, from, into, 1)) // invisible characters alone are no text
	case reader == "GUID":
		return check("GUID", "&"+into)
	case reader == "OptionalBool":
		return into + " = bool(" + from + ")"
	case reader == "-":
		return into + " = " + from
	case reader != "":
		return fmt.Sprintf("%s = c.Invalid.%s(%s)", into, reader, from)
	case goType == "phone.Number":
		return fmt.Sprintf("%s = c.Invalid.Phone(%s, c.Country)", into, from)
	case strings.HasPrefix(goType, "id."):
		return check(map[bool]string{true: "RequiredGUID", false: "OptionalGUID"}[f.required], "&"+into)
	case goType == "time.Time":
		return required + into + " = " + check("Time")
	case goType == "time.Duration":
		return required + into + " = time.Second * time.Duration(" + check("Number", least, most, otherwise) + ")"
	case goType == "int":
		return required + into + " = " + check("Number", least, most, otherwise)
	case f.get("enum").exists():
		values := strings.Trim(strings.ReplaceAll(fmt.Sprintf("%q", f.texts("enum")), " ", ", "), "[]")
		return required + fmt.Sprintf("%s = web.OneOf(c.Invalid, %q, %s, []%s{%s})", into, f.name, from, goType, values)
	case goType == "bool" && f.required:
		return fmt.Sprintf("c.Invalid.Check(%s != nil, %q, web.Required)\n%s = %[1]s != nil && *%[1]s", from, f.name, into)
	case goType == "secret.Text" && f.required:
		return fmt.Sprintf("c.Invalid.Check(%s != \"\", %q, web.Required)\n%s = %[1]s", from, f.name, into)
	case goType == "string" && limit != "":
		return required + check("MaxLength", limit) + "\n" + into + " = " + from
	case goType == "string":
		return required + into + " = " + from
	}
	return into + " = " + from
}
