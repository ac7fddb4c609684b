package api

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// node is a place in the contract. It keeps the order of keys and their anchors, which a parser of OpenAPI would drop.
type node struct{ at, root *yaml.Node }

func parse(text []byte) (node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return node{}, err
	}
	return node{document.Content[0], document.Content[0]}, nil
}

func (n node) exists() bool { return n.at != nil }

func (n node) items() (all []node) {
	for i := 0; n.exists() && i < len(n.at.Content); i++ {
		item := n.at.Content[i]
		if item.Alias != nil {
			item = item.Alias
		}
		all = append(all, node{item, n.root})
	}
	return all
}

func (n node) entries() iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		for pair := range slices.Chunk(n.items(), 2) {
			if n.at.Kind != yaml.MappingNode || !yield(pair[0].at.Value, pair[1]) {
				return
			}
		}
	}
}

func (n node) own(key string) node {
	for k, value := range n.entries() {
		if k == key {
			return value
		}
	}
	return node{}
}

// get follows a path of keys. A key that a schema lacks is looked up in the schema to which it refers.
func (n node) get(keys ...string) node {
	if len(keys) == 0 {
		return n
	}
	if value := n.own(keys[0]); value.exists() {
		return value.get(keys[1:]...)
	}
	if ref := n.own("$ref"); ref.exists() {
		return node{n.root, n.root}.get(slices.Concat(strings.Split(ref.at.Value, "/")[1:], keys)...)
	}
	if parts := n.own("allOf").items(); len(parts) == 1 {
		return parts[0].get(keys...)
	}
	return node{}
}

func (n node) text(keys ...string) string {
	if n = n.get(keys...); n.exists() {
		return n.at.Value
	}
	return ""
}

func (n node) texts(key string) (all []string) {
	for _, item := range n.get(key).items() {
		if item.at.Value != "null" {
			all = append(all, item.at.Value)
		}
	}
	return all
}

// everywhere visits each node once, and does not follow aliases.
func (n node) everywhere(visit func(node)) {
	visit(n)
	for _, child := range n.at.Content {
		node{child, n.root}.everywhere(visit)
	}
}

var (
	initialism = regexp.MustCompile(`(Id|Ip|Url|Uri|Totp)(s?(?:[A-Z]|$))`)
	idName     = regexp.MustCompile(`(User|Session|Family|Event|Denial|Finding|Request)IDs?$`)
)

// goName makes UserID of userId, and IdempotencyKey of Idempotency-Key.
func goName(name string) string {
	name = strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "-", "")
	return initialism.ReplaceAllStringFunc(name, func(word string) string {
		parts := initialism.FindStringSubmatch(word)
		return strings.ToUpper(parts[1]) + parts[2]
	})
}

// isOurs reports whether a type is generated, and not one of Go's or of another package.
func isOurs(goType string) bool { return regexp.MustCompile(`^\*?[A-Z]\w*$`).MatchString(goType) }

// goType returns the type of a field with this schema. An id gets its type from the field's name.
func (n node) goType(field string) string {
	named, kind := n.text("x-go"), idName.FindStringSubmatch(goName(field))
	switch {
	case isOurs(named):
		return regexp.MustCompile(`\w+`).ReplaceAllString(named, "wire.$0")
	case named != "":
		return named
	case n.text("format") == "date-time":
		return "time.Time"
	case n.text("format") == "uuid" && kind != nil:
		return "id." + kind[1]
	case n.text("type") == "array":
		return "[]" + n.get("items").goType(field)
	case n.text("type") == "object":
		return "map[string]" + n.get("additionalProperties").goType(field)
	}
	return map[string]string{"string": "string", "integer": "int", "boolean": "bool"}[n.text("type")]
}
