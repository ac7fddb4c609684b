package usersfile

import (
	"slices"
	"strings"
	"unicode"
)

// dataStart errs towards data, where a stray row is reported, rather than title, where it is not an error.
func dataStart(rows []row) int {
	named := slices.IndexFunc(rows, func(r row) bool { return !r.hasID() && slices.ContainsFunc(r.cells, namesUserID) })
	if named >= 0 && !slices.ContainsFunc(rows[:named], func(r row) bool { return sharesIDColumn(r, rows[named]) }) {
		return named + 1
	}
	firstID := slices.IndexFunc(rows, func(r row) bool { return r.hasID() || slices.ContainsFunc(r.cells, startsLikeID) })
	for i, r := range slices.Backward(rows[:firstID]) {
		if slices.ContainsFunc(r.cells, namesAnID) {
			return i + 1
		}
	}
	if stray := slices.IndexFunc(rows[:firstID], func(r row) bool { return otherIdentifier.MatchString(r.cells[0]) }); stray >= 0 {
		return stray
	}
	return firstID
}

// sharesIDColumn tells data above a repeated header from a title that quotes some id.
func sharesIDColumn(r, header row) bool {
	return isID(r.cell(slices.IndexFunc(header.cells, namesUserID)))
}

func startsLikeID(cell string) bool {
	firstWord, _, _ := strings.Cut(cell, " ")
	return damagedID.MatchString(firstWord)
}

func namesAnID(header string) bool {
	return strings.HasSuffix(letters(header), "id") || letters(header) == "user"
}

func namesUserID(header string) bool {
	return slices.Contains([]string{"userid", "idпользователя"}, letters(header))
}

func letters(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}
