package operator

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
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

const deepestMerge = 4

// entries returns those of the value, with their keys as spell writes them.
func (e entry) entries(spell func(string) string) ([]entry, error) {
	return e.merged(spell, deepestMerge)
}

func (e entry) merged(spell func(string) string, depth int) (all []entry, _ error) {
	if e.value.Kind != yaml.MappingNode && !isNull(e.value) || depth < 0 {
		return nil, e.at(e.line, "want lines of the form key: value below it")
	}
	var inherited []entry
	for pair := range slices.Chunk(e.value.Content, 2) {
		one := entry{e.path, spell(resolved(pair[0]).Value), pair[0].Line, resolved(pair[1])}
		if earlier, found := find(all, one.key); found {
			return nil, one.at(one.line, fmt.Sprintf("it is given on line %d already", earlier.line))
		} else if pair[0].ShortTag() != "!!merge" {
			all = append(all, one)
			continue
		}
		sources := items(one.value)
		if len(sources) == 0 || slices.ContainsFunc(sources, isNull) {
			return nil, one.at(one.line, "what it merges is blank")
		}
		for _, source := range sources {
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

func (e entry) at(line int, cause string) error {
	return fmt.Errorf("%s:%d: %.80s: %s", e.path, line, table.Printable(e.key), cause)
}

// fault gives each line of an error its place in the file.
func (e entry) fault(err error) error {
	if err == nil {
		return nil
	}
	var located []error
	for cause := range strings.SplitSeq(err.Error(), "\n") {
		located = append(located, e.at(e.lineOf(cause), cause))
	}
	return errors.Join(located...)
}

// lineOf returns the line of the setting that a cause starts with, or of the item in it that the cause quotes.
func (e entry) lineOf(cause string) int {
	flag, _, _ := strings.Cut(cause, ": ")
	settings, _ := e.merged(plainKey, deepestMerge)
	setting, found := find(settings, flag)
	if !found {
		return e.line
	}
	for _, item := range items(setting.value) {
		if strings.Contains(cause, strconv.Quote(item.Value)) {
			return item.Line
		}
	}
	return setting.line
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
func valuesOf[Command any](setting entry) ([]string, error) {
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
	values, err := textsIn(setting.value)
	switch {
	case err != nil:
		return nil, err
	case len(values) != 1 && !known[setting.key].IsSlice():
		return nil, errors.New("want one value")
	case len(values) == 0 && (setting.key == "topic" || setting.key == "scope"):
		return nil, errors.New("an empty list would not mean none: name some, or leave the key out for the default")
	}
	alone[setting.key] = values
	_, err = parseFlags[Command]("name", alone)
	return values, err
}

var severalURIs = regexp.MustCompile(`^[^?]*://[^?]*[,;]\s*[\w.]+:/`)

func textsIn(value *yaml.Node) (texts []string, _ error) {
	for _, item := range items(value) {
		item = resolved(item)
		switch text := strings.TrimSpace(item.Value); {
		case item.Kind != yaml.ScalarNode || isNull(item) || text == "":
			return nil, errors.New("want a value, or a list of values: leave the key out if it has none")
		case !strings.HasPrefix(item.ShortTag(), "!!"):
			return nil, fmt.Errorf("the tag %.40q means nothing here", item.Tag)
		case severalURIs.MatchString(text):
			return nil, errors.New("write several URIs as a list")
		default:
			texts = append(texts, text)
		}
	}
	return texts, nil
}

func parserOf[Command any](command *Command) *kong.Kong {
	return kong.Must(command, kong.NoDefaultHelp())
}

func parseFlags[Command any](name string, given flagValues) (command Command, _ error) {
	parser, given := parserOf(&command), maps.Clone(given)
	args := []string{"--", name}
	for _, argument := range parser.Model.Positional[1:] {
		if given[argument.Name] == nil {
			return command, fmt.Errorf("the key %s is missing", argument.Name)
		}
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
