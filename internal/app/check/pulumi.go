package check

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/parsers/pulumi"
	"github.com/helmguard/helmguard/release"
)

type pulumiTool struct {
	parser   pulumi.Parser
	previews readOnce[pulumi.Preview]
}

func (t *pulumiTool) list(_ context.Context, tree, _ fs.FS, _ *config.Config, _ release.Fetch) (release.Inventory, error) {
	return t.parser.List(tree), nil
}

func (t *pulumiTool) compare(_ context.Context, in *inputs) (release.Comparison, error) {
	previews, err := t.previews.all(in.request.Previews, readPreview)
	if err != nil {
		return release.Comparison{}, fmt.Errorf("--pulumi-preview: %w", err)
	}
	return t.parser.Compare(in.trees, previews...)
}

func readPreview(input *InputFile) (pulumi.Preview, error) {
	file, err := input.Open()
	if err != nil {
		return pulumi.Preview{}, err
	}
	defer file.Close()
	preview, err := pulumi.ReadPreview(input.Name, file)
	preview.Dir = input.Dir
	return preview, err
}
