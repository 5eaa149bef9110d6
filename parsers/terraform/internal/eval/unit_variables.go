package eval

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// automaticVarFiles returns, by name, those of the module, with the unit's own laid over them.
func (u *Unit) automaticVarFiles(moduleDir string) map[string]*config.File {
	files := map[string]*config.File{}
	for _, dir := range []string{moduleDir, u.dir} {
		for _, name := range u.ev.reader.AutomaticVarFiles(dir) {
			if file := u.ev.reader.File(path.Join(dir, name)); file != nil {
				files[name] = file
			}
		}
	}
	return files
}

// inLoadOrder puts the weakest first.
func inLoadOrder(byName map[string]*config.File) (files []*config.File) {
	for _, isAuto := range []bool{false, true} {
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			if strings.Contains(name, ".auto.") == isAuto {
				files = append(files, byName[name])
			}
		}
	}
	return files
}

// extraVarFiles returns what extra_arguments give an apply. It mirrors FilterTerraformExtraArgs.
func (u *Unit) extraVarFiles() (files []*config.File) {
	if u.config == nil {
		return nil
	}
	var names []string
	blocks := map[string]value.Value{}
	for _, file := range u.config.mergedFiles() {
		for _, block := range file.ByType["terraform"] {
			for _, extra := range block.Body.Blocks {
				if name := config.Name(extra); extra.Type == "extra_arguments" {
					if _, seen := blocks[name]; !seen {
						names = append(names, name)
					}
					blocks[name] = file.scope.Env().Body(extra)
				}
			}
		}
	}
	env := u.ev.RootScope.Env()
	for _, name := range names {
		if commands := env.Path(blocks[name], "commands"); commands.Opaque() || slices.ContainsFunc(commands.Items(), isApply) {
			files = append(files, u.varFilesOf(env, blocks[name])...)
		}
	}
	return files
}

func isApply(command value.Value) bool {
	text, _ := command.AsString()
	return text == "apply" || text == "plan"
}

func (u *Unit) varFilesOf(env Env, extra value.Value) (files []*config.File) {
	addFile := func(written value.Value) {
		if name, known := env.pathOf(written); known {
			if file := u.ev.reader.File(name); file != nil {
				files = append(files, file)
			}
		}
	}
	flag := ""
	for _, argument := range env.Path(extra, "arguments").Items() {
		text := env.Text(argument)
		if flag == "" {
			if flag, text = cutText(text); len(text) == 0 {
				// The value is the next argument.
				flag = map[string]string{"-var": flag, "-var-file": flag}[flag]
				continue
			}
		}
		if flag == "-var-file" {
			addFile(argument.With(text.Shape()))
		} else if name, rest := cutText(text); flag == "-var" {
			attribute := newAttribute(name, hcl.Range{}, func() value.Value { return argument.With(rest.Shape()) })
			files = append(files, &config.File{Body: &hclsyntax.Body{Attributes: hclsyntax.Attributes{name: attribute}}})
		}
		flag = ""
	}
	for _, list := range []string{"required_var_files", "optional_var_files"} {
		for _, written := range env.Path(extra, list).Items() {
			addFile(written)
		}
	}
	return files
}

// cutText splits NAME=VALUE.
func cutText(text value.Text) (name string, rest value.Text) {
	if len(text) == 0 {
		return "", nil
	}
	name, after, _ := strings.Cut(text[0].Literal, "=")
	return name, slices.Concat(value.Literal(after), text[1:])
}
