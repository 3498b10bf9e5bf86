package framework

import (
	"context"
	"math/rand/v2"
	"time"
)

const (
	shortestPause = 100 * time.Millisecond
	longestPause  = 10 * time.Second
	// After a calm of this length, the pauses start over.
	calm = time.Minute
)

// A backoff makes the pauses between tries, which double while they keep failing.
type backoff struct {
	pause    time.Duration
	lastWait time.Time
}

// wait pauses, unless the context ends first. The jitter keeps all the frameworks of a
// cluster from meeting a new master at the same moment.
func (b *backoff) wait(ctx context.Context) {
	b.pause = min(2*b.pause, longestPause)
	if time.Since(b.lastWait) > calm {
		b.pause = shortestPause
	}
	select {
	case <-time.After(b.pause/2 + rand.N(b.pause/2)):
	case <-ctx.Done():
	}
	b.lastWait = time.Now()
}
