package usersfile

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// In the samples, A, B and X stand for GUIDs.
var guids = strings.NewReplacer("<A>", "aaaaaaaa-1111-4111-8111-111111111111", "<B>", "bbbbbbbb-2222-4222-8222-222222222222",
	"<upper B>", "BBBBBBBB-2222-4222-8222-222222222222", "<X>", "cccccccc-3333-4333-8333-333333333333")

func summary(text, column string) string {
	list, err := Read(strings.NewReader(guids.Replace(text)), column)
	if err != nil {
		return err.Error()
	}
	var words []string
	for _, entry := range list.Users {
		words = append(words, entry.User.String()[:1])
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
		if got := summary(text, ""); got != "a b" {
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
		{"+79161234567\nanna@example.com\n12345\n<B>", "", "b bad1 bad2 bad3"},
		{"id;name\n;Anna\nN/A;Boris\n<B>;Vera", "", "b bad2 bad3"},
		{"<A>\nuserId\n<B>", "", "a b bad2"},
		{"<A>,<B>", "", "the user id could be in column 1 or column 2: choose with --column"},
		{"userId,managerId\n<A>,<B>", "", `the user id could be in column 1 ("userId") or column 2 ("managerId"): choose with --column`},
		{"userId,sessionId\n7,<B>", "", `the user id column holds no ids; ids are in column 2 ("sessionId"): choose with --column`},
		{"<A>,<B>", "2", "b"},
		{"one,two\n<A>,<B>", "TWO", "b"},
		{"one,two\n<A>,x", "two", `--column "two" does not name one column of ids; ids are in column 1 ("one")`},
		{"<A>,\"open\n<B>,x\n", "", "line 1: a quoted cell runs on into lines that hold ids: close the quote, or remove the cell"},
		{"name,id\n\"Bob,<A>\nAl,<B>\n", "", "line 2: a quoted cell runs on into lines that hold ids: close the quote, or remove the cell"},
		{"", "", ErrNoUsers.Error()},
	} {
		if diff := cmp.Diff(c.want, summary(c.text, c.column)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", c.text, diff)
		}
	}
	if _, err := Read(strings.NewReader(strings.Repeat("x", MaxSize+1)), ""); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a large file: %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(guids.Replace("title\nuserId;x\n<A>;\"y\"\n<B>"), "1")
	f.Add(guids.Replace("\xff\xfe<A>"), "")
	f.Fuzz(func(t *testing.T, text, column string) {
		list, err := Read(strings.NewReader(text), column)
		if err == nil && len(list.Users) == 0 {
			t.Error("neither users nor an error")
		}
		for _, entry := range list.Users {
			if entry.User.IsZero() || entry.Line < 1 {
				t.Errorf("got %+v", entry)
			}
		}
	})
}
