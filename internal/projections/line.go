package projections

import (
	"context"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// line is what the lines of both ledger lists have.
type line struct {
	Comment *string `json:"comment"`

	cursor        Cursor
	commentOwner  id.User
	sealedComment []byte
}

// Cursor is where a list goes on after this line.
func (l *line) Cursor() string { return l.cursor.String() }

// openComments leaves a comment blank if it does not open, so that one edited row cannot hide the page. Verify names it.
func (m *ReadModels) openComments(ctx context.Context, lines []*line) error {
	var owners []id.User
	for _, l := range lines {
		if l.sealedComment != nil {
			owners = append(owners, l.commentOwner)
		}
	}
	keys, err := m.vault.Keys(ctx, owners)
	if err != nil {
		return err
	}
	for _, l := range lines {
		comment := events.Personal[string]{Sealed: l.sealedComment}
		if comment.Open(keys[l.commentOwner]) == nil && comment.Value != "" {
			l.Comment = &comment.Value
		}
	}
	return nil
}
