// Package discover finds the Terraform folders of a tree, tells roots from
// modules, and reads their files. It parses only what is asked for.
package discover

import "github.com/helmguard/helmguard/parsers/terraform/internal/config"

// Cache holds what was learnt from files and folders, by their content ids.
// The zero Cache is empty.
type Cache struct {
	listings Memo[string, *listing]
	hints    Memo[string, *hints]
	files    Memo[fileKey, *config.File]
	data     Memo[dataKey, *config.Data]
	views    Memo[string, *view]
	// modules is keyed by a folder and its digest.
	modules Memo[[2]string, *config.Module]
}

type fileKey struct{ name, path, id string }

type dataKey struct {
	isYAML bool
	text   string
}

// Age forgets what has not been used since the last call.
func (c *Cache) Age() {
	c.listings.Age()
	c.hints.Age()
	c.files.Age()
	c.data.Age()
	c.views.Age()
	c.modules.Age()
}

// Memo is a map that forgets what is no longer used. The zero Memo is empty.
type Memo[K comparable, V any] struct{ recent, older map[K]V }

// Get returns the value for a key.
func (m *Memo[K, V]) Get(key K) (V, bool) {
	v, ok := m.recent[key]
	if !ok {
		if v, ok = m.older[key]; ok {
			m.Put(key, v)
		}
	}
	return v, ok
}

// Put stores a value.
func (m *Memo[K, V]) Put(key K, v V) {
	if m.recent == nil {
		m.recent = map[K]V{}
	}
	m.recent[key] = v
}

// Load returns the value for a key, and computes it if there is none.
func (m *Memo[K, V]) Load(key K, compute func() V) V {
	v, ok := m.Get(key)
	if !ok {
		v = compute()
		m.Put(key, v)
	}
	return v
}

// Age forgets what has not been used since the last call.
func (m *Memo[K, V]) Age() { m.recent, m.older = nil, m.recent }
