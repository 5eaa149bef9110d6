package kustomize

import (
	"encoding/binary"
	"sync"

	"go.yaml.in/yaml/v3"
)

// sharer makes equal parts of built objects one node. They have no positions
// that matter, and a patch repeats its content in every object that it touches.
// Where many clusters patch one base, this saves over a third of the memory.
type sharer struct {
	mu    sync.Mutex
	nodes map[string]shared
}

type shared struct {
	node   *yaml.Node
	number uint32
}

func (s *sharer) share(node *yaml.Node) *yaml.Node {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.find(node).node
}

func (s *sharer) find(node *yaml.Node) shared {
	key := append(append(make([]byte, 0, 128), byte(node.Kind), byte(node.Style)), node.Tag...)
	key = append(append(key, 0), node.Value...)
	for i, child := range node.Content {
		found := s.find(child)
		node.Content[i], key = found.node, binary.LittleEndian.AppendUint32(key, found.number)
	}
	found, ok := s.nodes[string(key)]
	if !ok {
		found = shared{node, uint32(len(s.nodes))}
		s.nodes[string(key)] = found
	}
	return found
}
