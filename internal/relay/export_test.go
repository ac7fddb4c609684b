package relay

import "time"

// The tests wait for requests that hang.
func init() { answerTime = 4 * time.Second }
