package check

import (
	"fmt"
	"io/fs"

	"github.com/helmguard/helmguard/internal/config"
	"github.com/helmguard/helmguard/parsers/pulumi"
	"github.com/helmguard/helmguard/release"
)

type pulumiTool struct {
	parser pulumi.Parser
	// previews are kept for later checks, since standard input can be read only once.
	previews map[*Input]pulumi.Preview
}

func newPulumiTool() *pulumiTool {
	return &pulumiTool{previews: map[*Input]pulumi.Preview{}}
}

func (t *pulumiTool) list(tree, _ fs.FS, _ *config.Config) (release.Inventory, error) {
	return t.parser.List(tree), nil
}

func (t *pulumiTool) compare(in *inputs) (release.Comparison, error) {
	var previews []pulumi.Preview
	for _, input := range in.request.Previews {
		preview, err := t.read(input)
		if err != nil {
			return release.Comparison{}, fmt.Errorf("--pulumi-preview: %w", err)
		}
		previews = append(previews, preview)
	}
	return t.parser.Compare(in.trees, previews...)
}

func (t *pulumiTool) read(input *Input) (pulumi.Preview, error) {
	if preview, ok := t.previews[input]; ok {
		return preview, nil
	}
	file, err := input.Open()
	if err != nil {
		return pulumi.Preview{}, err
	}
	defer file.Close()
	preview, err := pulumi.ReadPreview(input.Name, file)
	if err == nil {
		preview.Dir = input.Dir
		t.previews[input] = preview
	}
	return preview, err
}
