package gittree

import "slices"

// preloadBatch is how many objects are asked for at once.
const preloadBatch = 256

// Preload implements [source.Preloader]. Asking for objects one by one costs two
// switches between processes each. What fails here fails again when it is needed.
func (t *Tree) Preload(dir string, wanted func(name string) bool) {
	t, dir = t.holder(dir)
	top, err := t.lookup(dir)
	if err != nil || top.kind != directory {
		return
	}
	s := t.objects
	s.mu.Lock()
	defer s.mu.Unlock()
	var blobs []string
	seen := map[string]bool{}
	for level := []string{top.id}; len(level) > 0; {
		s.readBatches(slices.DeleteFunc(slices.Clone(level), func(id string) bool { return s.folders[id] != nil }), func(o object) {
			if parsed, err := parseFolder(o.data, len(o.id)/2); err == nil {
				s.folders[o.id] = parsed
			}
		})
		var next []string
		for _, id := range level {
			for _, e := range s.folders[id] {
				switch {
				case seen[e.id]:
				case e.kind == directory:
					next, seen[e.id] = append(next, e.id), true
				case e.kind == regular && wanted(e.name) && s.local[e.id] == nil && s.blobs[e.id] == nil:
					blobs, seen[e.id] = append(blobs, e.id), true
				}
			}
		}
		level = next
	}
	s.readBatches(blobs, func(o object) { s.cacheBlob(o.id, o.data) })
}

// readBatches reads objects until half the budget for blobs is used. The caller holds mu.
func (s *store) readBatches(ids []string, take func(object)) {
	for batch := range slices.Chunk(ids, preloadBatch) {
		if s.blobBytes > blobBudget/2 {
			return
		}
		objects, _ := s.catFile(batch...)
		for _, o := range objects {
			if o.err == nil {
				take(o)
			}
		}
	}
}
