package journal

import "pin.internal/identity/internal/platform/id"

const MaxWaiting = maxWaiting

// Waiting counts the commands in a user's queue.
func (j *Journal) Waiting(owner id.User) (n int) {
	entry, _ := j.users.Get(owner)
	entry.mu.Lock()
	defer entry.mu.Unlock()
	for _, queue := range entry.waiting {
		n += len(queue)
	}
	return n
}
