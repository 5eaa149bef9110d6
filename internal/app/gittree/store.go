package gittree

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// blobBudget bounds the memory for blobs that may be read again.
const blobBudget = 64 << 20

// store holds objects by id, so that all trees of a repository share them.
type store struct {
	repo    *Repo
	newHash func() hash.Hash
	mounts  mounts
	// foreign is set where no object is in git's database or in the work tree.
	foreign bool

	mu        sync.Mutex
	batch     *batch
	err       error
	folders   map[string]folder
	blobs     map[string][]byte
	blobBytes int
	// absent holds the blobs that are missing, with their paths.
	absent map[string]map[string]bool
	// local holds the files that are not in git's database.
	local map[string]func() ([]byte, error)
}

func newStore(repo *Repo, objectFormat string) *store {
	s := &store{
		repo:    repo,
		newHash: sha1.New,
		folders: map[string]folder{},
		blobs:   map[string][]byte{},
		absent:  map[string]map[string]bool{},
		local:   map[string]func() ([]byte, error){},
	}
	if objectFormat == "sha256" {
		s.newHash = sha256.New
	}
	s.folders[s.hash("tree", nil)] = folder{}
	return s
}

// hash returns the id that git gives an object.
func (s *store) hash(kind string, data []byte) string {
	sum := s.newHash()
	_, _ = fmt.Fprintf(sum, "%s %d\x00", kind, len(data))
	sum.Write(data)
	return hex.EncodeToString(sum.Sum(nil))
}

// catFile reads objects from git. The caller holds mu.
func (s *store) catFile(names ...string) ([]object, error) {
	if s.batch == nil {
		started, err := startBatch(s.repo.command("cat-file", "--batch"))
		if err != nil {
			return nil, err
		}
		s.batch = started
	}
	objects, err := s.batch.read(names)
	if err != nil {
		s.batch = nil
	}
	return objects, err
}

// readRequired reads an object that a tree names, and that so must exist. The caller holds mu.
func (s *store) readRequired(id string) ([]byte, error) {
	if s.err != nil {
		return nil, s.err
	}
	objects, err := s.catFile(id)
	if err == nil {
		err = objects[0].err
	}
	if errors.Is(err, source.ErrTooLarge) {
		return nil, err
	}
	if err != nil {
		s.err = fmt.Errorf("git cannot read object %s (%w): in a partial clone, make the remote reachable or clone without --filter", id, err)
		return nil, s.err
	}
	return objects[0].data, nil
}

func (s *store) folder(id string) (folder, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.folders[id]; ok {
		return known, nil
	}
	data, err := s.readRequired(id)
	if err != nil {
		return nil, err
	}
	parsed, err := parseFolder(data, len(id)/2)
	if err != nil {
		s.err = fmt.Errorf("reading tree %s: %w; run git fsck", id, err)
		return nil, s.err
	}
	s.folders[id] = parsed
	return parsed, nil
}

// blob returns content that the caller must not change.
func (s *store) blob(id string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if data, ok := s.blobs[id]; ok {
		return data, nil
	}
	if read := s.local[id]; read != nil {
		return read()
	}
	if s.absent[id] != nil {
		return nil, source.ErrAbsent
	}
	hadNoError := s.err == nil
	data, err := s.readRequired(id)
	if err == nil {
		s.cacheBlob(id, data)
	} else if hadNoError && errors.Is(err, errMissing) && !s.repo.isPartial() {
		// Mirrors drop large files. A partial clone that cannot fetch may lack anything.
		s.err, s.absent[id] = nil, map[string]bool{}
		return nil, source.ErrAbsent
	}
	return data, err
}

// noteAbsent records a path under which a missing blob was asked for.
func (s *store) noteAbsent(id, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.absent[id][name] = true
}

func (s *store) cacheBlob(id string, data []byte) {
	if s.blobBytes += len(data); s.blobBytes > blobBudget {
		s.blobs, s.blobBytes = map[string][]byte{}, len(data)
	}
	s.blobs[id] = data
}

func (s *store) addLocal(id string, read func() ([]byte, error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.local[id] = read
}

func (s *store) addContent(data []byte) string {
	id := s.hash("blob", data)
	s.addLocal(id, func() ([]byte, error) { return data, nil })
	return id
}

func (s *store) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.batch != nil {
		s.batch.stop()
		s.batch = nil
	}
}
