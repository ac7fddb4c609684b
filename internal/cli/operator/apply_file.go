package operator

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/relay"
)

const clientsKey, webhooksKey = "clients", "webhooks"

// configuration is a file for apply, checked as far as that needs no database. A section that is missing or blank is nil.
type configuration struct {
	path     string
	clients  []wantedClient
	webhooks []wantedWebhook
}

type wantedClient struct {
	entry
	powers clients.Powers
	chosen secret.Text
}

type wantedWebhook struct {
	entry
	webhook  *relay.Webhook
	isChosen bool
}

func readConfiguration(path string) (configuration, error) {
	c := configuration{path: path}
	sections, err := readSections(path)
	if err == nil && !slices.ContainsFunc(sections, func(e entry) bool { return !strings.HasPrefix(e.key, "x-") }) {
		err = fmt.Errorf("%s is empty: want the section clients, webhooks, or both", path)
	}
	faults, holders := []error{err}, map[secret.Text]string{}
	for _, section := range sections {
		if strings.HasPrefix(section.key, "x-") || isNull(section.value) && (section.key == clientsKey || section.key == webhooksKey) {
			continue // as in Compose, x- starts a place for anchors
		}
		named, err := section.entries(strings.Clone)
		faults = append(faults, err)
		switch section.key {
		case clientsKey:
			c.clients = make([]wantedClient, len(named))
			for i, e := range named {
				c.clients[i], err = readClient(e)
				if chosen := c.clients[i].chosen; chosen != "" && holders[chosen] != "" {
					err = errors.Join(err, e.fault(fmt.Errorf("the secret is also that of %s: give each its own", holders[chosen])))
				}
				faults, holders[c.clients[i].chosen] = append(faults, err), e.key
			}
		case webhooksKey:
			c.webhooks = make([]wantedWebhook, len(named))
			for i, e := range named {
				c.webhooks[i], err = readWebhook(e)
				faults = append(faults, err)
			}
		default:
			faults = append(faults, section.fault(errors.New("unknown section: the file has clients and webhooks")))
		}
	}
	return c, errors.Join(faults...)
}

func readSections(path string) ([]entry, error) {
	text, err := settings.ReadSmallFile(path)
	if err != nil {
		return nil, err
	}
	var documents []yaml.Node
	err = yaml.Load(text, &documents, yaml.WithAllDocuments())
	if wrong, located := errors.AsType[*yaml.LoadError](err); located {
		return nil, notYAML(path, text, wrong)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	switch documents = slices.DeleteFunc(documents, func(d yaml.Node) bool { return isNull(d.Content[0]) }); len(documents) {
	case 0:
		return nil, nil
	case 1:
		return entry{path, "the file", documents[0].Content[0].Line, documents[0].Content[0]}.entries(plainKey)
	}
	return nil, fmt.Errorf("%s:%d: a second document begins here: put everything into one", path, documents[1].Line)
}

func within(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

var unreadable = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\x{fffd}]`)

// notYAML names the causes that the parser's own words leave unclear.
func notYAML(path string, text []byte, wrong *yaml.LoadError) error {
	text = settings.AsUTF8(text) // the parser has read UTF-16 too
	lines, line, cause := bytes.Split(text, []byte("\n")), max(wrong.Mark.Line, 1), wrong.Message
	switch begun := wrong.ContextMark.Line; {
	case wrong.Stage == yaml.ReaderStage: // it gives no line
		line, cause = max(1+slices.IndexFunc(lines, unreadable.Match), 1), "save the file as UTF-8, without control characters"
	case line <= len(lines) && bytes.HasPrefix(bytes.TrimLeft(lines[line-1], " "), []byte("\t")):
		cause = "indent with spaces, not with a tab"
	case begun > 0 && begun != line: // a missing quote or bracket is noticed only lines later
		cause += fmt.Sprintf(", %s from line %d", wrong.ContextMsg, begun)
	}
	return fmt.Errorf("%s:%d: this is not YAML: %s", path, line, cause)
}

func readClient(e entry) (wantedClient, error) {
	add, err := parseEntry[addClient](e)
	if err == nil {
		err = e.fault(add.readKeys(filepath.Dir(e.path)))
	}
	if err != nil {
		return wantedClient{entry: e}, err
	}
	powers, chosen, err := add.wanted(filepath.Dir(e.path))
	return wantedClient{e, powers, chosen}, e.fault(errors.Join(powers.Check(e.key), err))
}

func readWebhook(e entry) (wantedWebhook, error) {
	add, err := parseEntry[addWebhook](e)
	if err != nil {
		return wantedWebhook{entry: e}, err
	}
	webhook, isChosen, err := add.wanted(filepath.Dir(e.path))
	return wantedWebhook{e, webhook, isChosen}, e.fault(err)
}
