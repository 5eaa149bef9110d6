package eval

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// terragruntFunction calls one of Terragrunt's own. Those that run a command or ask a cloud are
// not among them, and so give a symbol, as every function that is not implemented does.
func (e Env) terragruntFunction(name string, args []value.Value) (_ value.Value, isOwn bool) {
	f, u := e.file, e.Unit
	dir := f.configuration.dir
	folder := func(text string) (value.Value, bool) { return u.located(value.String(text)), true }
	switch name {
	case "get_terragrunt_dir":
		return folder(path.Join(checkout, dir))
	case "get_original_terragrunt_dir":
		return folder(path.Join(checkout, e.root.Dir))
	case "get_parent_terragrunt_dir":
		return value.String(path.Join(checkout, f.parentDir(args))), true
	case "path_relative_to_include":
		return folder(discover.Relative(f.parentDir(args), dir))
	case "path_relative_from_include":
		return folder(discover.Relative(dir, f.parentDir(args)))
	case "get_repo_root":
		return value.String(checkout), true
	case "get_path_from_repo_root":
		return folder(dir)
	case "get_path_to_repo_root":
		return folder(discover.Relative(dir, "."))
	case "get_terragrunt_source_cli_flag":
		return value.String(""), true
	case "get_terraform_commands_that_need_vars", "get_terraform_commands_that_need_locking",
		"get_terraform_commands_that_need_input", "get_terraform_commands_that_need_parallelism":
		// Of each list, only this one matters.
		return value.ListOf(value.String("apply")), true
	case "find_in_parent_folders":
		return e.findInParentFolders(args), true
	case "deep_merge":
		var merged value.Value
		for _, arg := range args {
			merged = e.deepMerge(merged, arg)
		}
		return merged, true
	}
	if len(args) == 0 {
		return value.Value{}, false
	}
	switch name {
	case "mark_as_read":
		return args[0], true
	case "get_env":
		return e.getEnv(args), true
	case "run_cmd":
		return e.UnknownCall(name, slices.DeleteFunc(slices.Clone(args), isTerragruntFlag)...), true
	case "read_terragrunt_config":
		return e.readTerragruntConfig(args), true
	case "read_tfvars_file":
		return e.readTFVarsFile(args[0]), true
	case "sops_decrypt_file":
		return e.sopsDecryptFile(args[0]), true
	default:
		return value.Value{}, false
	}
}

func isTerragruntFlag(arg value.Value) bool {
	text, _ := arg.AsString()
	return strings.HasPrefix(text, "--terragrunt-")
}

// parentDir mirrors getSelectedIncludeBlock.
func (f *terragruntFile) parentDir(args []value.Value) string {
	if f.include != nil {
		return f.dir
	}
	label := ""
	if len(args) > 0 {
		label, _ = args[0].AsString()
	}
	for _, file := range f.includes {
		if len(f.includes) == 1 || config.Label(file.include) == label {
			return file.dir
		}
	}
	return f.dir
}

// findInParentFolders starts above the unit. A file that git ignores may be there when Terragrunt runs.
func (e Env) findInParentFolders(args []value.Value) value.Value {
	names := []string{config.UnitFile, config.UnitFile + ".json"}
	if len(args) > 0 {
		name, known := e.Text(args[0]).WithDefaults().Known()
		if !known {
			return e.UnknownCall("find_in_parent_folders", args...)
		}
		names = []string{cmp.Or(name, config.UnitFile)}
	}
	for dir := range source.Folders(e.file.configuration.dir) {
		for _, name := range names {
			if found := path.Join(dir, name); source.ValidPath(found) && e.reader.Has(e.inFetched(found)) {
				return value.String(path.Join(checkout, found)).From(args[:min(len(args), 1)]...)
			}
		}
	}
	if len(args) > 1 {
		return args[1].From(args[0])
	}
	for dir := range source.Folders(e.file.configuration.dir) {
		if name := path.Join(dir, names[0]); !e.strict && source.ValidPath(name) && e.reader.IsIgnored(name) {
			return e.UnknownCall("find_in_parent_folders", args...)
		}
	}
	return value.Fail("no folder above has %s", names[0]).From(args...)
}

func (e Env) getEnv(args []value.Value) value.Value {
	result := e.UnknownCall("get_env", args...)
	symbol := e.Symbol(result)
	if symbol.Exists = len(args) > 1; symbol.Exists {
		symbol.Fallback, symbol.FromEnvironment = e.Text(args[1]).WithDefaults().Known()
	}
	return result
}

// fromUnit returns a path that starts at the configuration's folder, also in an included file.
func (e Env) fromUnit(written value.Value) value.Value {
	if text := e.Text(written); len(text) > 0 && text[0].Symbol == nil && !path.IsAbs(text[0].Literal) {
		return e.Concat(value.String(path.Join(checkout, e.file.configuration.dir)+"/"), written)
	}
	return written
}

func (e Env) readTerragruntConfig(args []value.Value) value.Value {
	u, written := e.Unit, args[0]
	if _, known := e.Text(written).WithDefaults().Known(); !known {
		// This notes which files it could be, and takes what is assumed.
		if name, assumed := e.pathOf(e.fromUnit(written)); assumed {
			written = written.With(value.String(path.Join(checkout, name)).Shape)
		}
	}
	name, parsed := u.readFile(e, written)
	switch {
	case parsed != nil && !parsed.Encrypted:
	case parsed == nil && name != "" && len(args) > 1:
		return args[1].From(written)
	case parsed == nil && name != "" && (e.strict || !e.reader.IsIgnored(name)):
		_, literal := args[0].AsString()
		e.AssumedFileMissing = e.AssumedFileMissing || !literal
		return value.Fail("%s does not exist", name).From(written)
	default:
		return e.UnknownCall("read_terragrunt_config", e.Function("basename", written))
	}
	if path.Base(name) == config.ValuesFile {
		return e.attributes(parsed.File).From(written)
	}
	if u.configs[name] == nil {
		if len(u.configs) >= maxConfigurations {
			panic(&value.Abort{Err: source.Limit("a unit reads more than the limit of %d configurations", maxConfigurations)})
		}
		u.configs[name] = u.newConfiguration(parsed, path.Dir(name), u.valuesIn(path.Dir(name)))
	}
	return asValue(u.configs[name].section).From(written)
}

const maxConfigurations = 1000

// attributes returns those of a file of constants as a map.
func (e Env) attributes(file *config.File) value.Value {
	if file.Err != nil {
		panic(file.Err)
	}
	entries := map[string]*value.Entry{}
	for _, name := range slices.Sorted(maps.Keys(file.Body.Attributes)) {
		entries[name] = value.Lazy(nil, func() value.Value { return Env{Scope: e.Scope, boundOnly: true}.Eval(file.Body.Attributes[name].Expr) })
	}
	return value.MapOf(entries)
}

func (e Env) readTFVarsFile(written value.Value) value.Value {
	name, known := e.pathOf(e.fromUnit(written))
	var file *config.File
	if known {
		file = e.reader.File(name)
	}
	switch {
	case file == nil && known && !e.reader.IsIgnored(name):
		return value.Fail("%s does not exist", name).From(written)
	case file == nil || file.Encrypted:
		return e.UnknownCall("read_tfvars_file", e.Function("basename", written))
	default:
		// Text would lose the line of each value, and nothing is done with it but decoding.
		content := e.attributes(file).From(written)
		result := e.UnknownCall("jsonencode", content)
		e.Symbol(result).Encodes = &content
		return result
	}
}

// sopsDecryptFile gives one unknown wherever the file lies. An edit to it cannot be read.
func (e Env) sopsDecryptFile(written value.Value) value.Value {
	if name, known := e.pathOf(e.fromUnit(written)); known && e.reader.Exists(name) {
		e.Encrypted = append(e.Encrypted, name)
	}
	return e.UnknownCall("sops_decrypt_file", e.Function("basename", written))
}
