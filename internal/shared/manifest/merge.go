package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// Merged returns the one document that an ArtifactGenerator makes of all those in some files.
// It mirrors mergeFileWithRoots of source-watcher v2.2. All positions lie in the first file.
func (c *Cache) Merged(id string, parts []*File) *File {
	return c.files.Get(id, func() *File {
		file, merged, weight := &File{}, &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Line: 1, Column: 1}, 0
		for i, part := range parts {
			if part.Err != nil || part.Unreadable != "" {
				return part
			}
			for _, doc := range part.Docs {
				merged, weight = merge(merged, doc.Node.Node, i > 0), weight+doc.Weight
			}
		}
		root := yamlnode.Node{Node: merged}
		file.Text = root.Flow()
		file.addDoc(root, 1, strings.Count(parts[0].Text, "\n")+1, nil)
		for _, doc := range file.Docs {
			doc.Weight = weight
		}
		return file
	})
}

// merge lays mappings over each other, and lets anything else replace. What is foreign to the file gets the position of what it joins.
func merge(base, over *yaml.Node, foreign bool) *yaml.Node {
	if base.Kind != yaml.MappingNode || over.Kind != yaml.MappingNode {
		return placed(over, base, foreign)
	}
	merged := *base
	merged.Content = slices.Clone(base.Content)
	values := map[string]int{}
	for i := 0; i+1 < len(base.Content); i += 2 {
		values[base.Content[i].Value] = i + 1
	}
	for i := 0; i+1 < len(over.Content); i += 2 {
		key, value := over.Content[i], over.Content[i+1]
		if at, ok := values[key.Value]; ok {
			merged.Content[at] = merge(base.Content[at], value, foreign)
		} else {
			merged.Content = append(merged.Content, placed(key, base, foreign), placed(value, base, foreign))
		}
	}
	return &merged
}

func placed(node, at *yaml.Node, foreign bool) *yaml.Node {
	if !foreign {
		return node
	}
	moved := *node
	moved.Line, moved.Column, moved.Content = at.Line, at.Column, nil
	for _, child := range node.Content {
		moved.Content = append(moved.Content, placed(child, at, foreign))
	}
	return &moved
}
