package words

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
)

// Texts are the wordings in a folder of catalogue files, by language.
type Texts map[language.Tag][]*i18n.Message

// ReadDir reads an operator's own files, and names all that is wrong with them.
func ReadDir(dir string) (Texts, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, err
	}
	texts, err := read(os.DirFS(dir), check)
	if err == nil && len(texts) == 0 {
		err = fmt.Errorf("%s has no file such as de.toml", dir)
	}
	for tag, file := range texts {
		if err == nil && len(file) == 0 && builtIn()[tag] == nil {
			err = fmt.Errorf("%s.toml has no texts, so it cannot add a language", tag)
		}
	}
	return texts, err
}

// mistakenFormats are the ends of a name that is meant as a catalogue's. Any other file, such as a backup or a README, is passed over.
var mistakenFormats = []string{"yaml", "yml", "json", "toml.txt"}

func read(folder fs.FS, check func(*i18n.Message) error) (Texts, error) {
	entries, err := fs.ReadDir(folder, ".")
	texts, faults := Texts{}, []error{err}
	for _, entry := range entries {
		name := entry.Name()
		note := func(err error) { faults = append(faults, fmt.Errorf("%s: %w", name, err)) }
		stem, format, _ := strings.Cut(strings.ToLower(name), ".")
		tag, notATag := language.Parse(stem)
		_, isTaken := texts[tag]
		switch isMeant := strings.HasSuffix(format, "toml") || notATag == nil && slices.Contains(mistakenFormats, format); {
		case stem == "" || !isMeant:
		case notATag != nil || tag == language.Und || format != "toml":
			note(errors.New("want a language's tag and .toml for a name, such as de.toml or pt-BR.toml"))
		case isTaken:
			note(fmt.Errorf("another file is for %s too", tag))
		default:
			texts[tag] = readFile(folder, name, note)
			for _, m := range texts[tag] {
				if err := check(m); err != nil {
					note(fmt.Errorf("%s: %w", m.ID, err))
				}
			}
		}
	}
	return texts, errors.Join(faults...)
}

var pluralForm = regexp.MustCompile(`(?s)^(.*?)(?:\.(zero|one|two|few|many|other))?$`)

// readFile goes key by key, since the library's own reader stops at the first fault, and does not say where that is.
func readFile(folder fs.FS, name string, note func(error)) (messages []*i18n.Message) {
	var tree map[string]any
	about, err := toml.DecodeFS(folder, name, &tree)
	if err != nil {
		note(err)
		return nil
	}
	forms := map[string]map[string]string{}
	for _, key := range about.Keys() {
		var value any = tree
		for _, part := range key {
			table, _ := value.(map[string]any)
			value = table[part]
		}
		switch found := pluralForm.FindStringSubmatch(strings.Join(key, ".")); value := value.(type) {
		case map[string]any:
		case string:
			if forms[found[1]] == nil {
				forms[found[1]] = map[string]string{}
			}
			forms[found[1]][cmp.Or(found[2], "other")] = value
		default:
			note(fmt.Errorf("%s: want a text in quotes", key))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(forms)) {
		forms[id]["id"] = id
		messages = append(messages, i18n.MustNewMessage(forms[id])) // it takes any map of strings
	}
	return messages
}

// essential are the placeholders without which a message would be of no use.
var essential = []string{"{code}", "{link}", "{what}", "{circumstances}", "{advice}", "{day}", "{month}"}

// check holds a wording to the built-in English one.
func check(m *i18n.Message) error {
	english := builtIn()[language.English]
	i := slices.IndexFunc(english, hasID(m.ID))
	if i < 0 {
		return errors.New("there is no such key: `identity messages` prints them all")
	}
	allowed := slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(english[i].Other+"{brand}", -1))))
	plurals := slices.DeleteFunc([]string{m.Zero, m.One, m.Two, m.Few, m.Many}, func(form string) bool { return form == "" })
	switch {
	case len(plurals) > 0 && !slices.Contains(allowed, "{count}"):
		return errors.New("it has no {count}, and so no plural forms")
	case len(plurals) > 0 && m.Other == "":
		return errors.New("the plural form other is missing")
	case slices.ContainsFunc(append(plurals, m.Other), func(form string) bool { return strings.TrimSpace(form) == "" }):
		return errors.New("the text is empty: leave the key out to keep the built-in one")
	case m.ID == "language.months" && strings.Count(m.Other, ",") != 11:
		return errors.New("want twelve names, with commas between them")
	}
	for _, form := range append(plurals, m.Other) {
		for _, used := range placeholder.FindAllString(form, -1) {
			if !slices.Contains(allowed, used) {
				return fmt.Errorf("%s is not one of its placeholders, which are %s", used, allowed)
			}
		}
		for _, needed := range essential {
			if slices.Contains(allowed, needed) && !strings.Contains(form, needed) {
				return fmt.Errorf("the text must contain %s", needed)
			}
		}
	}
	return nil
}
