package usersfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
)

// In the samples, A, B and X stand for GUIDs.
var guids = strings.NewReplacer("<A>", "aaaaaaaa-1111-4111-8111-111111111111", "<B>", "bbbbbbbb-2222-4222-8222-222222222222",
	"<upper B>", "BBBBBBBB-2222-4222-8222-222222222222", "<X>", "cccccccc-3333-4333-8333-333333333333")

// summary gives the first character of each id, the last two digits of each number, and each bad line.
func summary(text string, options Options) string {
	list, err := Read(strings.NewReader(guids.Replace(text)), options)
	if err != nil {
		return err.Error()
	}
	var words []string
	for _, entry := range list.Entries {
		word := entry.User.String()[:1]
		if number := string(entry.Phone); number != "" {
			word = number[len(number)-2:]
		}
		if !entry.Session.IsZero() {
			word += ":" + entry.Session.String()[:1]
		}
		words = append(words, word)
	}
	for _, bad := range list.Bad {
		words = append(words, fmt.Sprint("bad", bad.Line))
	}
	return strings.Join(words, " ")
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		String(guids.Replace("Имя\tuserId\r\nАня\t<A>\r\nБоря\t<B>\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"a list":                "<A>\n<B>",
		"spellings":             "\ufeff {<A>} \r\n\r\n\"<upper B>\"\r\n<A>\r\n",
		"old line ends":         "<A>\r<B>\r",
		"commas":                "name,id\n\"Ivanov, A\",<A>\n\"two\nlines\",<B>\n,\n",
		"semicolons":            "sep=;\nname;id;sum\nA, B;<A>;1,5\nООО \"Б\";<B>;2,5\n;;\n",
		"pipes":                 "id|name\n<A>|x\n<B>|y\n",
		"UTF-16":                utf16,
		"a Windows-1251 header": "\xc8\xec\xff;id\nx;<A>\ny;<B>\n",
		"a title":               "Report for incident <X>\n\nid\n<A>\n<B>\n",
		"a title with an id":    "Incident,<X>\nUSER_ID,note\n<A>,x\n<B>,y\n",
		"a column of sessions":  "sessionId,userId\n<X>,<A>\n<X>,<B>\n",
	} {
		if got := summary(text, Options{}); got != "a b" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestWhatIsWrongOrAmbiguousIsSaid(t *testing.T) {
	for _, c := range []struct{ text, column, want string }{
		{"<A>\nnonsense\n00000000-0000-0000-0000-000000000000\n<B>", "", "a b bad2 bad3"},
		{"aaaaaaaa-1111-4111-8111-11111111111\n<B>", "", "b bad1"},
		{"user id,name\noops,x\n,y\n<A>,z", "", "a bad2 bad3"},
		{"<A> # anna\n<B>", "", "b bad1"},
		{"+79161234567\nanna@example.com\n12345\n<B>", "", "67 b bad2 bad3"},
		{"id;name\n;Anna\nN/A;Boris\n<B>;Vera", "", "b bad2 bad3"},
		{"<A>\nuserId\n<B>", "", "a b bad2"},
		{"<A>,<B>", "", "the user could be in column 1 or column 2: choose with --column"},
		{"userId,managerId\n<A>,<B>", "", `the user could be in column 1 ("userId") or column 2 ("managerId"): choose with --column`},
		{"userId,sessionId\n7,<B>", "",
			`no column plainly holds user ids or phones; ids or numbers are in column 2 ("sessionId"): choose with --column`},
		{"<A>,<B>", "2", "b"},
		{"one,two\n<A>,<B>", "TWO", "b"},
		{"one,two\n<A>,x", "two", `--column "two" does not name one column of users; ids or numbers are in column 1 ("one")`},
		{"<A>,\"open\n<B>,x\n", "", "line 1: a quoted cell runs on into lines that hold users: close the quote, or remove the cell"},
		{"name,id\n\"Bob,<A>\nAl,<B>\n", "",
			"line 2: a quoted cell runs on into lines that hold users: close the quote, or remove the cell"},
		{"", "", ErrNoUsers.Error()},
	} {
		if diff := cmp.Diff(c.want, summary(c.text, Options{Column: c.column})); diff != "" {
			t.Errorf("%q (-want +got):\n%s", c.text, diff)
		}
	}
	if _, err := Read(strings.NewReader(strings.Repeat("x", MaxSize+1)), Options{}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a large file: %v", err)
	}
}

func TestPhonesAreReadHoweverTheyWereTyped(t *testing.T) {
	for name, text := range map[string]string{
		"a list":            "+79161234567\n+79161234568",
		"spellings":         "8 (916) 123-45-67\n'+7 916 123‑45‑68",
		"a spreadsheet's":   "Телефон;Сумма\n=\"79161234567\";1,5\n79161234568,00;2\n",
		"beside a tax id":   "ИНН,Mobile phone\n7707083893,89161234567\n7707083894,89161234568\n",
		"a title and dates": "Phones of 2026-03-03\n\ndate,tel\n2026-03-03,9161234567\n03.03.2026,9161234568\n",
	} {
		if got := summary(text, Options{}); got != "67 68" {
			t.Errorf("%s: got %s", name, got)
		}
	}
	if got := summary("ИНН\n7707083893\n", Options{}); !strings.Contains(got, "choose with --column") {
		t.Errorf("tax numbers were taken for phones: %s", got)
	}
}

func TestADamagedCellIsRefusedWithItsCause(t *testing.T) {
	for cell, cause := range map[string]string{
		"7,91612E+10": "Excel turned into scientific notation", "7.91612E+10": "Excel turned", "79161200000": "rounded by Excel",
		"сccccccc-3333-4333-8333-333333333333": "character 1 is U+0441 'с'",
	} {
		list, err := Read(strings.NewReader(cell+";x\n+79161234567;y\n"), Options{})
		if err != nil || len(list.Entries) != 1 || len(list.Bad) != 1 || !strings.Contains(list.Bad[0].Reason, cause) {
			t.Errorf("%s: %+v, %v", cell, list, err)
		}
	}
}

func TestASessionColumnNamesDevicesOnlyWhenAsked(t *testing.T) {
	const text = "sessionId,userId\n<X>,<A>\n<B>,<A>\n,<B>\n"
	if got := summary(text, Options{Sessions: true}); got != "a:c a:b bad4" {
		t.Errorf("by session: %s", got)
	}
	if got := summary(text, Options{}); got != "a b" {
		t.Errorf("by user: %s", got)
	}
}

func TestAnotherEncodingIsNamedRatherThanShownAsGarbage(t *testing.T) {
	const text = "\xc8\xcd\xcd;\xd2\xe5\xeb\xe5\xf4\xee\xed\n7707083893;89161234567\n"
	if got := summary(text, Options{}); !strings.Contains(got, "--encoding windows-1251") || isGarbled(got) {
		t.Errorf("without an encoding: %s", got)
	}
	if got := summary(text, Options{Encoding: "CP1251"}); got != "67" {
		t.Errorf("with it: %s", got)
	}
}

func TestAWorkbookIsReadByValueAndRefusedIfAmbiguous(t *testing.T) {
	book := excelize.NewFile()
	want := func(options Options, expected string, prepared ...error) {
		t.Helper()
		saved, err := book.WriteToBuffer()
		if err := errors.Join(append(prepared, err)...); err != nil {
			t.Fatal(err)
		}
		if got := summary(saved.String(), options); !strings.HasPrefix(got, expected) {
			t.Errorf("got %s, want %s", got, expected)
		}
	}
	shownAsScientific, err := book.NewStyle(&excelize.Style{NumFmt: 11})
	want(Options{}, "67 68", err, book.SetCellStr("Sheet1", "A1", "Victims"), book.SetCellStr("Sheet1", "B3", "Телефон"),
		book.SetCellInt("Sheet1", "B4", 79161234567), book.SetCellStyle("Sheet1", "B4", "B4", shownAsScientific),
		book.SetCellStr("Sheet1", "B6", "+7 916 123-45-68"))
	_, err = book.NewSheet("Staff")
	want(Options{}, "users are on the sheets", err, book.SetCellStr("Staff", "A1", "+79161234569"))
	want(Options{Sheet: "staff"}, "69")
	want(Options{Sheet: "Sheet1"}, `sheet "Sheet1": row 6 is hidden`, book.SetRowVisible("Sheet1", 6, false))
}

func FuzzRead(f *testing.F) {
	f.Add(guids.Replace("title\nuserId;x\n<A>;\"y\"\n<B>"), "1")
	f.Add(guids.Replace("\xff\xfe<A>"), "")
	f.Fuzz(func(t *testing.T, text, column string) {
		list, err := Read(strings.NewReader(text), Options{Column: column, Sessions: true})
		if err == nil && len(list.Entries)+len(list.Bad) == 0 {
			t.Error("neither users nor an error")
		}
		for _, entry := range list.Entries {
			if entry.User.IsZero() == (entry.Phone == "") || entry.Line < 1 {
				t.Errorf("got %+v", entry)
			}
		}
	})
}

func TestAMistypedFirstNumberIsABadRowAndNoHeader(t *testing.T) {
	if got := summary("+7916l234567\n+79161234568", Options{}); got != "68 bad1" {
		t.Errorf("got %q", got)
	}
}

func TestASmallFileOfAHugeTableAndADumpAreRefused(t *testing.T) {
	book := excelize.NewFile()
	sheet, err := book.NewStreamWriter("Sheet1")
	for row := 1; row <= 20_000 && err == nil; row++ {
		err = sheet.SetRow(fmt.Sprint("IV", row), []any{1})
	}
	var packed bytes.Buffer
	if err := errors.Join(err, sheet.Flush(), book.Write(&packed)); err != nil {
		t.Fatal(err)
	}
	for content, want := range map[string]error{
		packed.String(): ErrTooManyCells, strings.Repeat(",", 30<<20): ErrTooManyCells, strings.Repeat("1\n", 2<<20): ErrTooManyCells,
		strings.Repeat(strings.Repeat(";", 999)+"\n", 5000):   ErrTooManyCells,
		"--\n-- PostgreSQL database dump\n--\n+79161234567\n": ErrSQLDump,
	} {
		if _, err := Read(strings.NewReader(content), Options{}); !errors.Is(err, want) {
			t.Errorf("%.20q: got %v, want %v", content, err, want)
		}
	}
}
