package gittree

import (
	"bytes"
	"io"
	"path/filepath"
)

// Contains implements [source.Searcher]. What cannot be searched may hold anything.
func (t *Tree) Contains(name, word string) bool {
	t, name = t.holder(name)
	at, err := t.follow("search", name)
	if err != nil || t.objects.foreign {
		return true
	}
	s, found := t.objects, &finder{word: []byte(word)}
	s.mu.Lock()
	onDisk := s.local[at.id] != nil
	s.mu.Unlock()
	if !onDisk {
		command := s.repo.command("cat-file", "blob", at.id)
		command.Stdout = found
		return command.Run() != nil || found.seen
	}
	file, err := s.repo.checkout.Open(filepath.FromSlash(name))
	if err != nil {
		return true
	}
	defer file.Close()
	_, err = io.Copy(found, file)
	return err != nil || found.seen
}

// finder looks for a word in a stream.
type finder struct {
	word, tail []byte
	seen       bool
}

func (f *finder) Write(data []byte) (int, error) {
	f.tail = append(f.tail, data...)
	f.seen = f.seen || bytes.Contains(f.tail, f.word)
	f.tail = append(f.tail[:0], f.tail[max(0, len(f.tail)-len(f.word)):]...)
	return len(data), nil
}
