package events

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// declaredEvents reads the package's source, since a type that no list names is in no running program.
func declaredEvents(t *testing.T) (names []string) {
	paths, _ := filepath.Glob("*.go") // the pattern is valid
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if method, ok := declaration.(*ast.FuncDecl); ok && method.Name.Name == "about" {
				names = append(names, method.Recv.List[0].Type.(*ast.StarExpr).X.(*ast.Ident).Name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func TestEveryDeclaredEventIsListedUnderItsOwnNameAndHasASample(t *testing.T) {
	var listed, sampled []string
	for _, kind := range types {
		listed = append(listed, kind.shape.Name())
	}
	for _, sample := range samples() {
		sampled = append(sampled, reflect.TypeOf(sample).Elem().Name())
	}
	for list, names := range map[string][]string{"types": listed, "samples": sampled} {
		slices.Sort(names)
		if diff := cmp.Diff(declaredEvents(t), slices.Compact(names)); diff != "" {
			t.Errorf("%s (-declared +listed):\n%s", list, diff)
		}
	}
}

func TestEveryFieldIsSetInASample(t *testing.T) {
	set := map[string]bool{}
	for _, sample := range samples() {
		for field, value := range reflect.ValueOf(sample).Elem().Fields() {
			name := Name(sample) + "." + field.Name
			set[name] = set[name] || !value.IsZero()
		}
	}
	for name, isSet := range set {
		if !isSet {
			t.Errorf("no sample sets %s", name)
		}
	}
}

type unlisted struct{ Event }

func TestAnEventThatIsNotListedCannotBeAppended(t *testing.T) {
	if _, _, err := chain.Extend(Tip{}, envelope, Keys{}, []Event{&unlisted{&UserErased{}}}); err == nil {
		t.Error("it was accepted")
	}
}

func TestPersonalFieldsAreFoundAtAnyDepthOrRefused(t *testing.T) {
	type nested struct {
		At    time.Time
		Name  Personal[string]
		Inner struct{ Plain, Device Personal[Device] }
	}
	if diff := cmp.Diff([][]int{{1}, {2, 0}, {2, 1}}, personalPaths(reflect.TypeFor[nested]())); diff != "" {
		t.Error(diff)
	}
	defer func() {
		if recover() == nil {
			t.Error("a slice of personal fields was accepted")
		}
	}()
	personalPaths(reflect.TypeFor[struct{ Many []nested }]())
}

func TestEverySecurityChangeIsToldOfUnderANameThatConsumersKnow(t *testing.T) {
	schema, err := os.ReadFile("../../api/user-security-changed.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, event := range samples() {
		if set, ok := event.(*CredentialSet); ok {
			set.Method = Password
		}
		if is := AboutOf(event); (is.Kind == SecurityChange || is.Notice != "") &&
			!strings.Contains(string(schema), `"`+string(is.Notice)+`"`) {
			t.Errorf("%s has the notice %q", is.Name, is.Notice)
		}
	}
}
