package deploy

import "github.com/helmguard/helmguard/parsers/terraform/internal/value"

// server returns the address that a provider's kubeconfig leads to, where that
// file is in the repository.
func (s *Snapshot) server(t *Target) Field {
	e := t.Block.Env
	name := value.Value{Shape: t.Kubeconfig.Text.Shape(), Trace: t.Kubeconfig.Trace}
	if len(t.Kubeconfig.Text) == 1 && t.Kubeconfig.Text[0].Symbol != nil || !e.Function("fileexists", name).IsTrue() {
		return Field{}
	}
	kubeconfig := e.Function("yamldecode", e.Function("file", name))
	if kubeconfig.Opaque() {
		return s.field(kubeconfig)
	}
	// entry finds the item of a list that has a name, and else gives that name.
	entry := func(list string, name value.Value, inner string) value.Value {
		for _, item := range e.Path(kubeconfig, list).Items() {
			if sameText(s.field(e.Path(item, "name")), s.field(name)) {
				return e.Path(item, inner).From(name)
			}
		}
		return name
	}
	setting := func(field Field, otherwise value.Value) value.Value {
		if field.Set {
			return value.Value{Shape: field.Text.Shape(), Secret: field.Secret}
		}
		return otherwise
	}
	cluster := entry("contexts", setting(t.Context, e.Path(kubeconfig, "current-context")), "context.cluster")
	return normalHost(s.field(entry("clusters", setting(t.ContextCluster, cluster), "cluster.server")))
}
