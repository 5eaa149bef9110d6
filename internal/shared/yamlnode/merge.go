package yamlnode

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// Merged lays a patch over the node as a JSON merge patch does, and as Helm merges values: mappings
// merge, a null takes its key out, and anything else replaces. Each value keeps its position.
func (n Node) Merged(patch Node) Node {
	switch {
	case patch.Node == nil:
		return n
	case !patch.IsMapping():
		return patch
	}
	merged, at := *patch.Node, map[string]int{}
	if merged.Content = nil; n.IsMapping() {
		merged = *n.Node
		merged.Content = slices.Clone(n.Content)
	}
	for i := 0; i+1 < len(merged.Content); i += 2 {
		at[merged.Content[i].Value] = i
	}
	for i := 0; i+1 < len(patch.Content); i += 2 {
		key, value := patch.Content[i], Node{patch.Content[i+1]}
		j, has := at[key.Value]
		if !has {
			j, at[key.Value], merged.Content = len(merged.Content), len(merged.Content), append(merged.Content, nil, nil)
		}
		if merged.Content[j], merged.Content[j+1] = key, (Node{merged.Content[j+1]}).Merged(value).Node; !value.Exists() {
			merged.Content[j], merged.Content[j+1] = nil, nil
		}
	}
	merged.Content = slices.DeleteFunc(merged.Content, func(node *yaml.Node) bool { return node == nil })
	return Node{&merged}
}

// LastKeyWins returns the node as Kubernetes' own decoder reads it: of a key that a mapping repeats, only the last counts.
func (n Node) LastKeyWins() Node {
	if n.Node == nil || n.IsScalar() {
		return n
	}
	copied, last := *n.Node, map[string]int{}
	copied.Content = nil
	for i := 0; n.IsMapping() && i < len(n.Content); i += 2 {
		last[n.Content[i].Value] = i
	}
	for i, child := range n.Content {
		if !n.IsMapping() || last[n.Content[i&^1].Value] == i&^1 {
			copied.Content = append(copied.Content, Node{child}.LastKeyWins().Node)
		}
	}
	return Node{&copied}
}

// MapStrings returns the node with each string replaced, keys too. What stays as it is, is shared.
func (n Node) MapStrings(replace func(string) string) Node {
	if n.Node == nil {
		return n
	}
	copied, changed := *n.Node, false
	if n.IsScalar() && n.Tag == "!!str" {
		copied.Value = replace(n.Value)
		changed = copied.Value != n.Value
	}
	for i, child := range n.Content {
		if mapped := (Node{child}).MapStrings(replace).Node; mapped != child {
			if !changed {
				copied.Content, changed = slices.Clone(n.Content), true
			}
			copied.Content[i] = mapped
		}
	}
	if !changed {
		return n
	}
	return Node{&copied}
}

// List returns a sequence.
func List(items ...Node) Node {
	list := &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq"}
	for _, item := range items {
		list.Content = append(list.Content, item.Node)
	}
	return Node{list}
}
