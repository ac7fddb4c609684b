package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"pin.internal/identity/internal/cli/massrevoke"
	"pin.internal/identity/internal/cli/usersfile"
)

const previewedUsers = 5

func preview(list usersfile.List) {
	column := fmt.Sprint(list.Column)
	if list.Header != "" {
		column += fmt.Sprintf(" (%.40q)", list.Header)
	}
	fmt.Printf("Read %s from column %s. Duplicates: %d. Bad rows: %d.\n",
		counted(len(list.Users), "user"), column, list.Duplicates, len(list.Bad))
	for _, entry := range list.Users[:min(len(list.Users), previewedUsers)] {
		fmt.Printf("  %s\n", entry.User)
	}
	if rest := len(list.Users) - previewedUsers; rest > 0 {
		fmt.Printf("  and %d more\n", rest)
	}
	for _, text := range list.Skipped {
		fmt.Printf("Taken for a title or header: %.100q\n", text)
	}
	for _, bad := range list.Bad {
		fmt.Printf("line %d: %s\n", bad.Line, bad.Reason)
	}
}

func confirm(ctx context.Context, question string) bool {
	fmt.Printf("%s [y/N] ", question)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no input is a no
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-typed:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}

// summarise prints the failures, and returns how many users were revoked. The preview has shown the bad rows.
func summarise(results []massrevoke.Result) (users int) {
	slices.SortFunc(results, func(a, b massrevoke.Result) int { return cmp.Compare(a.Line, b.Line) })
	sessions := 0
	for _, result := range results {
		switch result.Outcome {
		case massrevoke.Revoked:
			users, sessions = users+1, sessions+result.Sessions
		case massrevoke.BadRow:
		case massrevoke.UnknownUser, massrevoke.Failed:
			fmt.Printf("line %d: %s: %s\n", result.Line, result.User, result.Detail)
		}
	}
	fmt.Printf("Revoked %s of %s.\n", counted(sessions, "session"), counted(users, "user"))
	return users
}
