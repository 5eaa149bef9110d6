package deploy

import (
	"io/fs"
	"path"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

func (repo *Repository) confidenceOf(root *Root) release.Confidence {
	switch {
	case root.Kind == Configured:
		return release.Declared
	case root.Installed != nil:
		return root.Installed.Confidence
	case root.Kind == Umbrella || layout.SampleFolder(root.Folder(), root.IsDeclared(), layout.Folders(repo.Tree)) != "":
		return release.Sample
	case root.IsDeclared():
		return release.Declared
	case root.File != "" && repo.isTerraformTemplate(root.File):
		return release.Sample
	default:
		return release.Inferred
	}
}

func (repo *Repository) confidenceOfFile(file string) release.Confidence {
	return repo.confidenceOf(&Root{Kind: Loose, Path: path.Dir(file), File: file})
}

// IsTemplate reports whether an error is in a template of another tool.
func (repo *Repository) IsTemplate(err *source.Error) bool {
	return err.Invalid() && (repo.isTerraformTemplate(err.At.Path) || layout.IsTemplate(source.Lines(repo.Tree, err.At.Path), err.At.Line))
}

// isTerraformTemplate reports whether Terraform code in a folder above a file uses templates, and names the file.
func (repo *Repository) isTerraformTemplate(file string) bool {
	for dir := range source.Folders(file) {
		text := repo.terraformTemplates.Get(dir, func() string {
			var all strings.Builder
			entries, _ := fs.ReadDir(repo.Tree, dir)
			for _, entry := range entries {
				if path.Ext(entry.Name()) != ".tf" {
					continue
				}
				data, _ := fs.ReadFile(repo.Tree, path.Join(dir, entry.Name()))
				if text := string(source.Text(data)); strings.Contains(text, "templatefile(") || strings.Contains(text, "template_file") {
					all.WriteString(text)
				}
			}
			return all.String()
		})
		if name := relative(file, dir); text != "" && (strings.Contains(text, "/"+name+`"`) || strings.Contains(text, `"`+name+`"`)) {
			return true
		}
	}
	return false
}
