package deploy

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/parsers/flux/internal/subst"
)

// setVariables mirrors SubstituteVariables of fluxcd/pkg/kustomize v1.35. A
// variable that the repository defines is taken as defined, even where a source
// that only the cluster has could override it.
func (c *Cluster) setVariables(applier *Applier, holder Ref) {
	postBuild := applier.Spec.Get("postBuild")
	if !postBuild.Exists() && !applier.undeclared {
		return
	}
	vars := &subst.Vars{Values: map[string]subst.Var{}, Open: applier.undeclared}
	for _, from := range postBuild.Items("substituteFrom") {
		found := c.lookup(Ref{holder.KubeConfig, kinds.Kind(from.Text("kind")), holder.Namespace, from.Text("name")})
		if found == nil {
			vars.Open, applier.absent = true, append(applier.absent, from.Text("kind")+" "+from.Text("name"))
			continue
		}
		applier.Variables = append(applier.Variables, found)
		for name, value := range found.Data() {
			if strings.HasPrefix(name, kustomize.EncryptedKeys) {
				vars.Open = true
				continue
			}
			vars.Values[name] = subst.Var{Value: strings.ReplaceAll(value, "\n", ""), Secret: found.Kind == kinds.Secret && !subst.HasUnknown(value)}
		}
	}
	for name, value := range postBuild.Get("substitute").Entries() {
		vars.Values[name] = subst.Var{Value: strings.ReplaceAll(value.Text(), "\n", "")}
	}
	if len(vars.Values) == 0 && !vars.Open && postBuild.Text("substituteStrategy") != "Always" {
		return
	}
	configured := map[string]string{}
	maps.Copy(configured, c.Repository.options.Vars)
	maps.Copy(configured, c.Root.Vars)
	for name, value := range configured {
		if known, ok := vars.Values[name]; !ok || subst.HasUnknown(known.Value) {
			vars.Values[name] = subst.Var{Value: value}
		}
	}
	applier.vars = vars
}

// Data returns the entries of a ConfigMap or a Secret. An encrypted value is an
// unknown that stays the same while its ciphertext does.
func (o *Object) Data() map[string]string {
	complete, _ := o.Complete()
	data := map[string]string{}
	for _, section := range []string{"data", "stringData"} {
		for key, node := range complete.Get(section).Entries() {
			value := node.Text()
			if o.Kind == kinds.Secret && section == "data" && !manifest.IsEncrypted(value) {
				decoded, err := base64.StdEncoding.DecodeString(value)
				if value = string(decoded); err != nil {
					value = subst.Token(key)
				}
			}
			data[key] = unknownIfEncrypted(key, value)
		}
	}
	return data
}

// unknownIfEncrypted replaces an encrypted value by its unknown.
func unknownIfEncrypted(name, value string) string {
	if !manifest.IsEncrypted(value) {
		return value
	}
	return subst.Token(fmt.Sprintf("%s, encrypted as %.4x", name, sha256.Sum256([]byte(value))))
}
