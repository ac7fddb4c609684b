package importfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// keycloakReader reads the files of one export.
type keycloakReader struct {
	Options
	// realm is the one whose users have been read.
	realm string
}

// realmFile walks through a realm, a users file or a list of realms, token by token.
type realmFile struct {
	*keycloakReader
	text   *text
	tokens *jsontext.Decoder
	emit   func(Row) error
}

func (k *keycloakReader) read(t *text, emit func(Row) error) error {
	// To notice a name that is given twice, the decoder would keep them all.
	f := realmFile{k, t, jsontext.NewDecoder(t, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)), emit}
	err := f.readRealms()
	// The decoder's own errors may quote a secret.
	switch _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); {
	case err == nil:
		return nil
	case errors.Is(err, errLongRow):
		err = errLongRow
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the file is cut short")
	case isSyntax:
		err = errors.New("not valid JSON, at or below this line")
	}
	return fmt.Errorf("line %d: %w", f.line(), err)
}

func (f realmFile) line() int {
	return 1 + f.text.newlines - bytes.Count(f.tokens.UnreadBuffer(), []byte("\n"))
}

func (f realmFile) next() (jsontext.Token, error) {
	f.text.startRow()
	return f.tokens.ReadToken()
}

// readRealms reads to the end, since files may have been joined.
func (f realmFile) readRealms() error {
	for {
		token, err := f.next()
		switch kind := token.Kind(); {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil && kind == '{':
			err = f.readRealm()
		case err == nil && kind != '[' && kind != ']':
			err = errors.New("this is not what kc.sh export writes")
		}
		if err != nil {
			return err
		}
	}
}

func (f realmFile) readRealm() error {
	var realm string
	hasUsers := false
	for {
		member, err := f.next()
		if err != nil {
			return err
		}
		if member.Kind() == '}' {
			break
		}
		switch name, kind := strings.ToLower(member.String()), f.tokens.PeekKind(); {
		case name == "realm" && kind == '"':
			member, err = f.next()
			realm = member.String()
		case (name == "users" || name == "federatedusers") && kind == '[':
			hasUsers, err = true, f.readUsers()
		default:
			err = f.skipValue()
		}
		if err != nil {
			return err
		}
	}
	if !hasUsers || realm == "" {
		return nil
	}
	// A folder often holds the realm master too, and its admins are not users.
	if f.realm != "" && f.realm != realm {
		return fmt.Errorf("there are users of two realms, %.40q and %.40q: export one with --realm, into an empty folder", f.realm, realm)
	}
	f.realm = realm
	return nil
}

func (f realmFile) readUsers() error {
	if _, err := f.next(); err != nil {
		return err
	}
	for f.tokens.PeekKind() != ']' {
		user, err := f.tokens.ReadValue()
		if err != nil {
			return err
		}
		f.text.startRow()
		row := f.rowOf(user)
		row.Line = f.line() - bytes.Count(user, []byte("\n"))
		if err := f.emit(row); err != nil {
			return err
		}
	}
	_, err := f.next()
	return err
}

// skipValue goes by tokens, since a realm's clients or groups may be far larger than a row.
func (f realmFile) skipValue() error {
	for depth := f.tokens.StackDepth(); ; {
		if _, err := f.next(); err != nil || f.tokens.StackDepth() == depth {
			return err
		}
	}
}
