// Package terminal reads what people type, and writes what they read: times, questions, progress and files.
package terminal

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

var errEmpty = errors.New("the value is empty: give one, or leave it out")

// NonEmpty may be left out, but not given empty. Otherwise an unset shell
// variable would quietly widen a filter or skip a check.
type NonEmpty string

// UnmarshalText refuses a blank value.
func (n *NonEmpty) UnmarshalText(text []byte) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return errEmpty
	}
	*n = NonEmpty(text)
	return nil
}

// Confirm asks a question, and takes anything but yes for a no.
func Confirm(ctx context.Context, question string) bool {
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
