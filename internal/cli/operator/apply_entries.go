package operator

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
	"go.yaml.in/yaml/v4"

	"pin.internal/identity/internal/platform/table"
)

// entry is a key of a mapping in a YAML file, with its value.
type entry struct {
	path, key string
	line      int
	value     *yaml.Node
}

func plainKey(key string) string { return strings.ReplaceAll(strings.ToLower(key), "_", "-") }

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

func resolved(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

// items returns those of a list, or else the node itself.
func items(n *yaml.Node) []*yaml.Node {
	if n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}

// entries returns those of the value, with their keys as spell writes them.
func (e entry) entries(spell func(string) string) ([]entry, error) {
	const deepestMerge = 4
	return e.merged(spell, deepestMerge)
}

func (e entry) merged(spell func(string) string, depth int) (all []entry, _ error) {
	if e.value.Kind != yaml.MappingNode && !isNull(e.value) || depth < 0 {
		return nil, e.fault(errors.New("want lines of the form key: value below it"))
	}
	var inherited []entry
	for pair := range slices.Chunk(e.value.Content, 2) {
		one := entry{e.path, spell(resolved(pair[0]).Value), pair[0].Line, resolved(pair[1])}
		if earlier, found := find(all, one.key); found {
			return nil, one.fault(fmt.Errorf("it is given on line %d already", earlier.line))
		} else if pair[0].ShortTag() != "!!merge" {
			all = append(all, one)
			continue
		}
		for _, source := range items(one.value) {
			one.value = resolved(source)
			more, err := one.merged(spell, depth-1)
			if inherited = append(inherited, more...); err != nil {
				return nil, err
			}
		}
	}
	for _, one := range inherited {
		if _, overridden := find(all, one.key); !overridden {
			all = append(all, one)
		}
	}
	return all, nil
}

func find(all []entry, key string) (_ entry, found bool) {
	if i := slices.IndexFunc(all, func(e entry) bool { return e.key == key }); i >= 0 {
		return all[i], true
	}
	return entry{}, false
}

// fault puts each line of an error at the line of the file that it is about: that of a value which it quotes, or else the entry's.
func (e entry) fault(err error) error {
	if err == nil {
		return nil
	}
	var located []error
	for cause := range strings.SplitSeq(err.Error(), "\n") {
		located = append(located, fmt.Errorf("%s:%d: %.80s: %s", e.path, e.lineOf(cause), table.Printable(e.key), cause))
	}
	return errors.Join(located...)
}

func (e entry) lineOf(cause string) int {
	for pair := range slices.Chunk(e.value.Content, 2) {
		if e.value.Kind != yaml.MappingNode {
			break
		}
		for _, item := range items(pair[1]) {
			if strings.Contains(cause, strconv.Quote(item.Value)) {
				return item.Line
			}
		}
		if subject, _, _ := strings.Cut(plainKey(pair[0].Value), "-"); strings.Contains(cause, "the "+subject+" ") ||
			strings.HasPrefix(cause, subject) {
			return pair[0].Line
		}
	}
	return e.line
}

// flagValues are a command's, by the names of its flags and arguments.
type flagValues map[string][]string

// parseEntry reads an entry as a command whose first argument is its key. So a file's keys are always the command's flags.
func parseEntry[Command any](e entry) (command Command, _ error) {
	settings, err := e.entries(plainKey)
	faults, given := []error{err}, flagValues{}
	for _, setting := range settings {
		values, err := valuesOf[Command](setting)
		faults, given[setting.key] = append(faults, setting.fault(err)), values
	}
	if err := errors.Join(faults...); err != nil {
		return command, err
	}
	command, err = parseFlags[Command](e.key, given)
	return command, e.fault(err)
}

// valuesOf tries one setting alone, so that a fault has a line.
func valuesOf[Command any](setting entry) (values []string, _ error) {
	known := map[string]*kong.Value{}
	model := parserOf(new(Command)).Model
	for _, flag := range model.Flags {
		known[flag.Name] = flag.Value
	}
	alone := flagValues{}
	for _, argument := range model.Positional[1:] {
		known[argument.Name], alone[argument.Name] = argument, []string{nothing}
	}
	if known[setting.key] == nil {
		return nil, fmt.Errorf("unknown key: the keys are %s", strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	}
	for _, item := range items(setting.value) {
		if item = resolved(item); item.Kind != yaml.ScalarNode || isNull(item) || strings.TrimSpace(item.Value) == "" {
			return nil, errors.New("want a value, or a list of values: leave the key out if it has none")
		}
		values = append(values, strings.TrimSpace(item.Value))
	}
	if len(values) != 1 && !known[setting.key].IsSlice() {
		return nil, errors.New("want one value")
	}
	alone[setting.key] = values
	_, err := parseFlags[Command]("name", alone)
	return values, err
}

func parserOf[Command any](command *Command) *kong.Kong {
	return kong.Must(command, kong.NoDefaultHelp())
}

func parseFlags[Command any](name string, given flagValues) (command Command, _ error) {
	parser, given := parserOf(&command), maps.Clone(given)
	args := []string{"--", name}
	for _, argument := range parser.Model.Positional[1:] {
		args = append(args, given[argument.Name]...)
		delete(given, argument.Name)
	}
	var flags []string
	for flag, values := range given {
		for _, value := range values {
			flags = append(flags, "--"+flag+"="+value)
		}
	}
	_, err := parser.Parse(append(flags, args...))
	return command, err
}
