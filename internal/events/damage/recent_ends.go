package damage

import "sync"

const endsPerHalf = 16_000

// recentEnds spares the store a look-up for streams that were read lately. Each end is written once and read once,
// so there is nothing for a cleverer cache to learn. When the newer half is full, the older is dropped.
type recentEnds struct {
	mu           sync.Mutex
	newer, older map[string]End
}

func (r *recentEnds) get(stream string) End {
	r.mu.Lock()
	defer r.mu.Unlock()
	if end, found := r.newer[stream]; found {
		return end
	}
	return r.older[stream]
}

func (r *recentEnds) set(stream string, end End) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.newer == nil || len(r.newer) == endsPerHalf {
		r.newer, r.older = map[string]End{}, r.newer
	}
	r.newer[stream] = end
}
