package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/release"
)

// Endpoint is the active cluster of a kubeconfig. None of it may be shown but Namespace.
type Endpoint struct {
	Server Input
	// Fields is the whole cluster entry: the provider is replaced when any of it changes.
	Fields             Input
	Context, Namespace string
}

type kubeconfig struct {
	CurrentContext string `yaml:"current-context"`
	Contexts       []struct {
		Name    string
		Context struct{ Cluster, Namespace string }
	}
	Clusters []struct {
		Name    string
		Cluster clusterEntry
	}
	Users []struct {
		User struct {
			Token, Password string
			Key             string `yaml:"client-key-data"`
		}
	}
}

type clusterEntry struct {
	Server        string
	ServerName    string `yaml:"tls-server-name"`
	Insecure      bool   `yaml:"insecure-skip-tls-verify"`
	Authority     string `yaml:"certificate-authority"`
	AuthorityData string `yaml:"certificate-authority-data"`
	Proxy         string `yaml:"proxy-url"`
}

// readKubeconfig returns the active cluster, or nil, and the users' credentials.
// The text may hold unknown expressions in the form ${...}.
func readKubeconfig(text string, context, cluster Input) (*Endpoint, []string) {
	var config kubeconfig
	if yaml.Unmarshal([]byte(text), &config) != nil {
		return nil, nil
	}
	var credentials []string
	for _, entry := range config.Users {
		for _, credential := range []string{entry.User.Token, entry.User.Password, entry.User.Key} {
			if credential != "" && !placeholder.MatchString(credential) {
				credentials = append(credentials, credential)
			}
		}
	}
	return config.active(context.Value.String(), cluster.Value.String()), credentials
}

func (k *kubeconfig) active(context, cluster string) *Endpoint {
	context = cmp.Or(context, k.CurrentContext)
	for _, chosen := range k.Contexts {
		if chosen.Name != context {
			continue
		}
		for _, entry := range k.Clusters {
			if entry.Name == cmp.Or(cluster, chosen.Context.Cluster) {
				return &Endpoint{
					Server:    WithUnknowns(strings.TrimSuffix(entry.Cluster.Server, "/")),
					Fields:    WithUnknowns(fmt.Sprintf("%+v", entry.Cluster)),
					Context:   context,
					Namespace: chosen.Context.Namespace,
				}
			}
		}
	}
	return nil
}

var placeholder = regexp.MustCompile(`\$\{[^}]*\}`)

// WithUnknowns undoes [release.Value.String].
func WithUnknowns(text string) Input {
	in, done := Text(""), 0
	for _, at := range placeholder.FindAllStringIndex(text, -1) {
		in.Value = release.Join(in.Value, release.Known(text[done:at[0]]), release.Unknown(text[at[0]+2:at[1]-1]))
		done = at[1]
	}
	in.Value = release.Join(in.Value, release.Known(text[done:]))
	return in
}
