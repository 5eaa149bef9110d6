package deploy

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// Target is what a provider configuration reaches.
type Target struct {
	// Provider is the provider's name, and Block its block if there is one.
	Provider string
	Block    *eval.Instance

	Host, Context, ContextCluster, Kubeconfig, Driver Field
	// Server is the cluster that a kubeconfig in the repository leads to.
	Server Field
	// Lookup is the name by which a data source of LookupType finds the cluster.
	Lookup     Field
	LookupType string

	// Cluster is the cluster of this root that feeds the provider, if any.
	Cluster *Cluster
	// Managed is set when the host or kubeconfig comes from Cluster, and not only credentials.
	Managed    bool
	Connection Connection
	// Dependencies lists the resources and unread modules behind the host or kubeconfig.
	Dependencies []string
	// Major is the provider's major version, or 0 if it is not known.
	Major int

	lookup *eval.Instance
}

// Connection is how a provider learns of a cluster that is being replaced.
type Connection int

// The ways in which a cluster feeds a provider.
const (
	// ByKubeconfig is a file whose path is known at plan time.
	ByKubeconfig Connection = iota
	// ByAttributes are unknown until the new cluster exists.
	ByAttributes
	// ByStaleHost is known at plan time, and is the old cluster's.
	ByStaleHost
)

// Cluster is a resource of a type that makes one. Its arguments are those of its [Dependency].
type Cluster struct {
	Resource
	// Setting is the provider argument that says where the cluster is.
	Setting Field
	// DeletionProtection is set when the provider would refuse to delete it.
	DeletionProtection bool
	read               bool
}

// readCluster evaluates a cluster once a provider turns out to depend on it.
func (s *Snapshot) readCluster(c *Cluster) {
	if c.read {
		return
	}
	in := c.Instance
	kind, provider := cloud.Describe(in.Type()), in.Provider()
	if c.read = true; kind.Setting != "" {
		if c.Setting = s.field(in.Argument(kind.Setting)); !c.Setting.Set {
			c.Setting = s.providerArgument(provider, kind.Setting)
		}
	}
	protection := in.Argument("deletion_protection")
	c.DeletionProtection = protection.IsTrue() ||
		protection.IsNull() && kind.ProtectedFrom > 0 && s.Majors(provider.Type()).Lowest >= kind.ProtectedFrom
}

func (s *Snapshot) target(provider eval.Provider) *Target {
	key := eval.Provider{Name: provider.Name, Instance: provider.Instance}
	if s.targets[key] == nil {
		t := &Target{Provider: provider.Name, Block: provider.Instance}
		if t.Block != nil {
			s.configure(t)
		}
		s.targets[key] = t
	}
	return s.targets[key]
}

func (s *Snapshot) configure(t *Target) {
	in := t.Block
	settings := in.Env.Body(in.Block)
	if in.Scope.Module.ProviderName(in.Block.Labels[0]) == "helm" {
		settings = in.Argument("kubernetes")
		t.Driver = s.field(in.Argument("helm_driver")).mapLiterals(normalDriver)
		t.Major = s.helmMajor(in, settings)
	}
	get := func(name string) Field {
		field := s.field(in.Env.Path(settings, name))
		field.Set = len(field.Text) > 0
		return field
	}
	t.Host, t.Context, t.ContextCluster = normalHost(get("host")), get("config_context"), get("config_context_cluster")
	if t.Kubeconfig = get("config_path"); !t.Kubeconfig.Set {
		t.Kubeconfig = get("config_paths")
		if paths := in.Env.Path(settings, "config_paths").Items(); len(paths) == 1 {
			t.Kubeconfig = s.field(paths[0])
		}
	}
	if !t.Host.Set && t.Kubeconfig.Set {
		t.Server = s.server(t)
	}
	t.Kubeconfig = t.Kubeconfig.mapLiterals(normalPath)
	s.connect(t, s.ev.Origins(settings).Trace.Refs())
}

func normalDriver(driver string, _, _ bool) string {
	driver = strings.TrimSuffix(strings.ToLower(driver), "s")
	if driver == "secret" {
		return ""
	}
	return driver
}

// normalHost drops what is no part of the cluster: the user and password, and the default scheme and port.
func normalHost(field Field) Field {
	return field.after('@').mapLiterals(func(host string, first, last bool) string {
		if first {
			host = strings.TrimPrefix(host, "https://")
		}
		if last {
			host = strings.TrimSuffix(strings.TrimSuffix(host, "/"), ":443")
		}
		return host
	})
}

func normalPath(name string, first, last bool) string {
	if first && last {
		return path.Clean(name)
	}
	return name
}

// helmMajor takes the lock file, then the constraints, then the syntax.
func (s *Snapshot) helmMajor(provider *eval.Instance, settings value.Value) int {
	switch allowed := s.Majors("helm"); {
	case allowed.Lowest == allowed.Highest || allowed.Lowest >= 3:
		return max(1, allowed.Lowest)
	case allowed.Highest <= 1 || !provider.Env.Path(settings, "load_config_file").IsNull():
		return 1
	case config.Attr(provider.Block, "kubernetes") == nil:
		return 2
	case strings.HasSuffix(provider.Block.TypeRange.Filename, ".json"):
		return 0
	default:
		return 3
	}
}

// Trace returns the origins of all that names the cluster.
func (t *Target) Trace() *value.Trace {
	var trace *value.Trace
	for _, field := range []Field{t.Lookup, t.Host, t.ContextCluster, t.Context, t.Kubeconfig, t.Server} {
		trace = value.Join(trace, field.Trace)
	}
	return trace
}

// connect finds the cluster behind a provider. Every holds the references of
// all of its settings.
func (s *Snapshot) connect(t *Target, every []value.Ref) {
	named := t.Trace().Refs()
	for _, file := range s.files {
		if t.Kubeconfig.Set && sameText(t.Kubeconfig, s.field(file.Argument("filename")).mapLiterals(normalPath)) {
			named = slices.Concat(named, file.Argument("content").Trace.Refs(), file.Argument("sensitive_content").Trace.Refs())
		}
	}
	deferred := false
	for _, ref := range named {
		in := s.ev.Instance(ref.Address)
		kind := strings.TrimPrefix(in.Type(), "data.")
		if cloud.IsCluster(kind) && in.IsData() {
			t.Lookup, t.LookupType, t.lookup = s.field(in.Argument("name")), kind, in
			deferred = config.Attr(in.Block, "depends_on") != nil
		} else if !in.IsData() && !eval.IsFileType(kind) && !slices.Contains(t.Dependencies, ref.Address) {
			t.Dependencies = append(t.Dependencies, ref.Address)
		}
	}
	if t.Cluster = cmp.Or(s.onlyCluster(named), s.clusterNamedBy(t)); t.Cluster != nil {
		t.Managed = true
	} else if t.Cluster = s.onlyCluster(every); t.Cluster == nil {
		return
	}
	s.readCluster(t.Cluster)
	// Terraform reads a data source only at apply time if it refers to a resource that changes.
	refers := slices.ContainsFunc(every, func(ref value.Ref) bool { return ref.Address == t.Cluster.Owner })
	switch {
	case slices.Contains(every, value.Ref{Address: t.Cluster.Owner, Computed: true}), deferred, refers && t.LookupType != "":
		t.Connection = ByAttributes
	case t.Host.Set:
		t.Connection = ByStaleHost
	}
}

func (s *Snapshot) onlyCluster(refs []value.Ref) *Cluster {
	var only *Cluster
	for _, ref := range refs {
		if c := s.Clusters[ref.Address]; c != nil {
			if only != nil && only != c {
				return nil
			}
			only = c
		}
	}
	return only
}

// clusterNamedBy returns the one cluster that a provider names without a reference.
func (s *Snapshot) clusterNamedBy(t *Target) *Cluster {
	var matches []value.Ref
	for _, address := range slices.Sorted(maps.Keys(s.Clusters)) {
		in := s.Clusters[address].Instance
		name := in.Argument("name")
		var like bool
		switch {
		case in.Type() == t.LookupType:
			like = sameText(t.Lookup, s.field(name))
		case in.Type() == "kind_cluster" && t.Context.Set:
			like = sameText(t.Context, s.field(s.ev.Concat(value.String("kind-"), name)))
		case in.Type() == "kind_cluster":
			like = sameText(t.Kubeconfig, s.field(in.Argument("kubeconfig_path")).mapLiterals(normalPath))
		}
		if like {
			matches = append(matches, value.Ref{Address: address})
		}
	}
	return s.onlyCluster(matches)
}

func sameText(a, b Field) bool {
	same := func(address string) string { return address }
	return a.Set && b.Set && a.Text.Comparable(same) == b.Text.Comparable(same)
}

// Shown names the cluster for people.
func (t *Target) Shown() release.Value {
	if t.Managed {
		return release.Unknown(t.Cluster.Owner)
	}
	for _, field := range []Field{t.Lookup, t.Host, t.ContextCluster, t.Context} {
		if field.Set {
			return field.Shown()
		}
	}
	if t.Server.Set && t.Server.Known() {
		return t.Server.Shown()
	}
	if shown := t.Kubeconfig.Shown(); t.Kubeconfig.Set {
		return release.Unknown("current context of " + shown.String())
	}
	return release.ClusterOfProvider(t.Provider)
}

// ClusterName is how a cloud knows a cluster.
type ClusterName struct {
	// Type is empty where the provider is fed by neither a cluster nor a data source.
	Type string
	Name Field
	// Scope holds what the name is unique in: the region, project, location, resource group and subscription.
	Scope []Field
}

// ClusterName returns the name of the cluster that a provider's settings come from.
func (s *Snapshot) ClusterName(t *Target) (name ClusterName) {
	in := t.lookup
	if t.Managed {
		in = t.Cluster.Instance
	}
	if in == nil {
		return name
	}
	_ = s.aside(func() {
		found := ClusterName{Type: strings.TrimPrefix(in.Type(), "data."), Name: s.field(in.Argument("name"))}
		for _, setting := range []string{"region", "project", "location", "resource_group_name", "subscription_id"} {
			var field Field
			for _, block := range []*eval.Instance{in.Provider().Instance, in} {
				if block != nil && config.Attr(block.Block, setting) != nil {
					field = s.field(block.Argument(setting))
				}
			}
			found.Scope = append(found.Scope, field)
		}
		name = found
	})
	return name
}

// RootTarget returns what a provider of the root module reaches.
func (s *Snapshot) RootTarget(name string) *Target {
	if s.Exists() {
		name = s.RootModule().ProviderName(name)
	}
	provider := eval.Provider{Name: name}
	target := &Target{Provider: name}
	if s.Exists() && s.Err == nil && s.RootModule().Blocks["provider."+name] != nil {
		_ = s.ev.Guard(func() {
			if instances := s.ev.RootScope.Instances("provider." + name); len(instances) == 1 {
				provider.Instance = instances[0]
			}
			target = s.target(provider)
		})
	}
	return target
}
