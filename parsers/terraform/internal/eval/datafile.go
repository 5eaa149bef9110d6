package eval

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// localFile returns an attribute of a data source that reads a file of the repository.
func (in *Instance) localFile(attribute string) (value.Value, bool) {
	function := "file" + strings.TrimPrefix(strings.TrimPrefix(attribute, "content"), "_")
	if attribute == "id" {
		function = "filesha1"
	}
	native, ok := nativeFunctions[function]
	if !ok || !strings.HasPrefix(attribute, "content") && attribute != "id" {
		return value.Value{}, false
	}
	v, known := native.call(in.Env, []value.Value{in.Argument("filename")})
	if known && strings.Contains(in.Type(), "sensitive") && strings.HasPrefix(attribute, "content") {
		v = in.Scope.MarkSecret(v)
	}
	return in.withRef(v, false), known
}

// sopsFile returns an attribute of the SOPS provider's data source. SOPS keeps the
// ciphertext of a value that is not edited, so each is an unknown of its own.
func (in *Instance) sopsFile(attribute string) (value.Value, bool) {
	e, name := in.Env, in.Argument("source_file")
	if attribute != "data" && attribute != "raw" {
		return value.Value{}, false
	}
	found, ok := e.text(name)
	if !ok {
		return e.absent(name)
	}
	found.id = e.reader.ID(found.path)
	whole := found.unknown(attribute).From(name)
	e.Symbol(whole).Label = in.Name + "." + attribute
	if attribute == "raw" {
		return whole, true
	}
	return whole.With(value.Object{Symbol: e.Symbol(whole), Attr: func(key string) value.Value {
		symbol := e.Symbol(whole).Computed(key)
		encrypted := e.Function("yamldecode", e.Function("file", name))
		for part := range strings.SplitSeq(key, ".") {
			encrypted = e.Attr(encrypted, part)
		}
		ciphertext, known := encrypted.AsString()
		if !known {
			return whole.With(symbol)
		}
		symbol.Key = fmt.Sprintf("sops#%x", sha256.Sum224([]byte(ciphertext)))
		return encrypted.With(symbol)
	}}), true
}
