package deploy

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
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
		data := c.dataAt(Ref{holder.KubeConfig, kinds.Kind(from.Text("kind")), holder.Namespace, from.Text("name")})
		found, name := data.Original, data.Ref.Name
		if applier.Variables = append(applier.Variables, data.Objects...); found == nil {
			if data.Objects != nil {
				name = data.Ref.String()
			}
			vars.Open, applier.absent = true, append(applier.absent, from.Text("kind")+" "+name)
			continue
		}
		for name, value := range found.Data() {
			if strings.HasPrefix(name, kustomize.EncryptedKeys) {
				vars.Open = true
				continue
			}
			applier.checkName(name, found, []string{"data"}, []string{"stringData"})
			vars.Values[name] = subst.Var{Value: strings.ReplaceAll(value, "\n", ""), Secret: found.Kind == kinds.Secret && !token.In(value)}
		}
	}
	for name, value := range postBuild.Get("substitute").Entries() {
		applier.checkName(name, applier.Object, []string{"spec", "postBuild", "substitute"})
		vars.Values[name] = subst.Var{Value: strings.ReplaceAll(value.Text(), "\n", "")}
	}
	if len(vars.Values) == 0 && !vars.Open && postBuild.Text("substituteStrategy") != "Always" {
		return
	}
	configured := map[string]string{}
	maps.Copy(configured, c.Repository.options.Vars)
	maps.Copy(configured, c.Root.Vars)
	for name, value := range configured {
		if known, ok := vars.Values[name]; !ok || token.In(known.Value) {
			vars.Values[name] = subst.Var{Value: value}
		}
	}
	applier.vars, vars.Invalid = vars, applier.invalidVariable != nil
}

// variableName is varsubRegex of fluxcd/pkg/kustomize v1.39.
var variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[_[:alpha:]][_[:alpha:][:digit:]]*$`) })

// errVariableName stands for an applier's invalidVariable in the results that appliers share.
var errVariableName = &source.Error{Reason: "a variable has an invalid name"}

// checkName notes a variable that fails the substitution, used or not. Holder, which may be nil, writes it in one of some mappings.
func (u *Applier) checkName(name string, holder *AppliedObject, mappings ...[]string) {
	reason := fmt.Sprintf("%q is no valid name for a variable, which has only letters, digits and _", name)
	if variableName().MatchString(name) || u.invalidVariable != nil && u.invalidVariable.Reason < reason {
		return
	}
	u.invalidVariable = &source.Error{Reason: reason}
	if holder == nil {
		return
	}
	u.invalidVariable.At.Path = holder.Path
	for i := 0; holder.Doc != nil && i < len(mappings); i++ {
		if key, _ := holder.Doc.Get(mappings[i]...).Entry(name); key.Node != nil {
			u.invalidVariable.At = key.Location(holder.Path)
		}
	}
}
