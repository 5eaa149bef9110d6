package gittree

import "strings"

// With returns the tree with the given files written over it. Nothing is
// written to the repository.
func (t *Tree) With(files map[string][]byte) (*Tree, error) {
	changes := make(map[string]entry, len(files))
	for name, data := range files {
		changes[name] = entry{id: t.objects.addContent(data), kind: regular}
	}
	return t.overlay(changes)
}

// overlay applies changes by path. An entry without an id is a deletion.
func (t *Tree) overlay(changes map[string]entry) (*Tree, error) {
	if len(changes) == 0 {
		return t, nil
	}
	root, err := t.objects.rewrite(t.root, changes)
	return &Tree{objects: t.objects, root: root}, err
}

func (s *store) rewrite(id string, changes map[string]entry) (string, error) {
	old, err := s.folder(id)
	if err != nil {
		return "", err
	}
	entries := make(map[string]entry, len(old))
	for _, e := range old {
		entries[e.name] = e
	}
	below := map[string]map[string]entry{}
	for name, change := range changes {
		first, rest, nested := strings.Cut(name, "/")
		if !nested {
			change.name = first
			entries[first] = change
			continue
		}
		if below[first] == nil {
			below[first] = map[string]entry{}
		}
		below[first][rest] = change
	}
	empty := s.hash("tree", nil)
	for name, nested := range below {
		start := empty
		if was, ok := old.find(name); ok && was.kind == directory {
			start = was.id
		}
		rewritten, err := s.rewrite(start, nested)
		if err != nil {
			return "", err
		}
		if rewritten != empty {
			entries[name] = entry{name: name, id: rewritten, kind: directory}
		} else if entries[name].kind == directory {
			delete(entries, name)
		}
	}
	return s.addFolder(entries), nil
}

// addFolder stores a folder under an id that depends on its content alone.
func (s *store) addFolder(entries map[string]entry) string {
	var sorted folder
	for _, e := range entries {
		if e.id != "" {
			sorted = append(sorted, e)
		}
	}
	sorted.sort()
	var listing []byte
	for _, e := range sorted {
		listing = append(append(listing, byte(e.kind)), e.id+e.name+"\x00"...)
	}
	id := s.hash("tree", listing)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.folders[id] = sorted
	return id
}
