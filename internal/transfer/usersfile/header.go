package usersfile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// otherIdentifier is a short or mistyped number, or an email, where a user belongs.
	otherIdentifier = regexp.MustCompile(`^(\+?[\d ()-]+|\+\d.*|\S+@\S+)$`)
	// These match a header's letters, in lower case.
	phoneHeader   = regexp.MustCompile(`^(tel|cell|msisdn|number|тел|моб|номер)$|phone|mobile|телефон|мобильн`)
	sessionHeader = regexp.MustCompile(`^(sid|session|sessionid|familyid|сессия|idсессии)$`)
	otherHeader   = regexp.MustCompile(`^(sid$|(parent)?session|family|event|trace|request|device|ticket|revokedby|admin|actor|(id)?сесси)`)
)

// dataStart errs towards data, where a stray row is reported, rather than title, where it is not an error.
func dataStart(rows []row) int {
	isUser := func(cell string) bool { return isID(cell) || isNumber(cell) }
	for _, names := range []func(string) bool{namesUserID, namesPhone} {
		if named := headerAbove(rows, names, isUser); named >= 0 {
			return named + 1
		}
	}
	first := slices.IndexFunc(rows, func(r row) bool { return r.has(isID) || r.has(isDamagedID) })
	if first < 0 {
		first = slices.IndexFunc(rows, row.hasUser)
	}
	for i, r := range slices.Backward(rows[:first]) {
		if r.has(namesAnID) && !r.hasUser() {
			return i + 1
		}
	}
	isStray := func(r row) bool { return isNumber(r.cells[0]) || otherIdentifier.MatchString(r.cells[0]) }
	if stray := slices.IndexFunc(rows[:first], isStray); stray >= 0 {
		return stray
	}
	return first
}

// headerAbove returns the last row that names a column before the first user in that column, or -1.
// So a title may quote some id, or speak of phones.
func headerAbove(rows []row, names, isUser func(string) bool) int {
	header, column := -1, noColumn
	for i, r := range rows {
		if column != noColumn && (isUser(r.cell(column)) || isDamagedID(r.cell(column))) {
			break
		}
		if named := slices.IndexFunc(r.cells, names); named >= 0 && !r.hasUser() {
			header, column = i, named
		}
	}
	if header >= 0 && slices.ContainsFunc(rows[:header], func(r row) bool { return isUser(r.cell(column)) }) {
		return -1 // a header that is repeated among the data
	}
	return header
}

func namesAnID(header string) bool {
	return strings.HasSuffix(letters(header), "id") || letters(header) == "user"
}

func namesUserID(header string) bool {
	return slices.Contains([]string{"userid", "idпользователя"}, letters(header))
}

func namesPhone(header string) bool { return phoneHeader.MatchString(letters(header)) }

func letters(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}
