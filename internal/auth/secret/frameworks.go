package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"regexp"
)

var (
	// label is what Django or Spring Security puts before a standard string.
	label        = regexp.MustCompile(`^(?:argon2|bcrypt\$|\{(?:bcrypt|argon2(?:@\w+)?)\})(\$.*)$`)
	djangoPBKDF2 = regexp.MustCompile(`^pbkdf2_(sha1|sha256)\$(\d+)\$([^$]+)\$([^$]+)$`)
)

// standard rewrites a framework's own form as a PHC or bcrypt string, and leaves any other as it is.
func (h Hash) standard() string {
	text := string(h)
	if parts := label.FindStringSubmatch(text); parts != nil {
		return parts[1]
	}
	if parts := djangoPBKDF2.FindStringSubmatch(text); parts != nil { // its salt is text
		return fmt.Sprintf("$pbkdf2-%s$i=%s$%s$%s", parts[1], parts[2], phcBase64.EncodeToString([]byte(parts[3])), parts[4])
	}
	return cmp.Or(fromASPNET(text), text)
}

// fromASPNET reads version 3 of ASP.NET Core Identity: a header, the salt and the digest, in base64.
func fromASPNET(text string) string {
	var header struct {
		Marker                         byte
		Function, Iterations, SaltSize uint32
	}
	functions := []string{"sha1", "sha256", "sha512"}
	raw, err := base64.StdEncoding.DecodeString(text)
	size, short := binary.Decode(raw, binary.BigEndian, &header)
	if err != nil || short != nil || header.Marker != 1 || header.Function >= uint32(len(functions)) ||
		header.SaltSize > uint32(len(raw)-size) {
		return ""
	}
	salt, digest := raw[size:][:header.SaltSize], raw[size:][header.SaltSize:]
	return fmt.Sprintf("$pbkdf2-%s$i=%d$%s$%s", functions[header.Function], header.Iterations,
		phcBase64.EncodeToString(salt), phcBase64.EncodeToString(digest))
}
