// Package typed undoes what keyboards and clipboards do to numbers.
package typed

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Plain drops invisible characters, and writes the digits of every script as 0 to 9.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		const keycap = '\u20e3' // makes a digit an emoji
		switch {
		case r == keycap || unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			return -1
		case unicode.IsDigit(r):
			return '0' + valueOf(r)
		}
		return r
	}, norm.NFKC.String(text))
}

// Digits is Plain without the spaces, punctuation and symbols that people put between digits. A + stays, as letters do.
func Digits(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '+' && unicode.In(r, unicode.White_Space, unicode.Punct, unicode.Symbol) {
			return -1
		}
		return r
	}, Plain(text))
}

// valueOf relies on Unicode giving each script's digits ten code points in a row, from zero up.
func valueOf(digit rune) rune {
	first := digit
	for unicode.IsDigit(first - 1) {
		first--
	}
	return (digit - first) % 10
}

// Counted puts a number before a noun, which takes an s unless there is one.
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
