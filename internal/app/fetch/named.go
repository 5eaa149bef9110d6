package fetch

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/remote"
)

// named is what base names, and so all that a change can aim the check at.
type named struct {
	// configured are the patterns of fetch.hosts.
	configured []string
	// complete adds what the check has not met yet.
	complete func()

	mu                    sync.Mutex
	servers, repositories map[string]bool
}

func newNamed(configured []string, complete func()) *named {
	return &named{configured: configured, complete: sync.OnceFunc(complete), servers: map[string]bool{}, repositories: map[string]bool{}}
}

// servedFrom lists the hosts from which a public service hands out its own content.
var servedFrom = map[string][]string{
	"registry.terraform.io": gitHubHosts,
	"registry.opentofu.org": gitHubHosts,
	"app.terraform.io":      {"archivist.terraform.io"},
	"github.com":            gitHubHosts,
	"*.github.io":           gitHubHosts,
	"ghcr.io":               {"pkg-containers.githubusercontent.com"},
	"docker.io":             dockerHosts,
	"*.docker.io":           dockerHosts,
	"quay.io":               {"*.quay.io"},
}

var (
	gitHubHosts = []string{"github.com", "codeload.github.com", "raw.githubusercontent.com", "objects.githubusercontent.com", "release-assets.githubusercontent.com"}
	dockerHosts = []string{"registry-1.docker.io", "auth.docker.io", "production.cloudflare.docker.com", "production.cloudfront.docker.com"}
)

// add takes a source of base. One that is nested names a repository, but no host: whoever
// can push to the source above it could aim the check anywhere.
func (n *named) add(text string, nested bool) {
	address, ok := remote.ParseAddress(text)
	if !ok {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.repositories[address.Key()] = true; !nested {
		// A repository that is named for ssh is also tried over https.
		n.servers[address.Server()], n.servers[address.OverHTTPS().Server()] = true, true
	}
}

// holds tests what is known so far, and only then all that base names.
func (n *named) holds(test func() bool) bool {
	locked := func() bool {
		n.mu.Lock()
		defer n.mu.Unlock()
		return test()
	}
	if locked() {
		return true
	}
	n.complete()
	return locked()
}

// has reports whether base names this very repository.
func (n *named) has(address remote.Address) bool {
	return n.holds(func() bool { return n.repositories[address.Key()] })
}

// permit returns an error for an address that must not be contacted.
func (n *named) permit(address remote.Address) error {
	server := address.Server()
	isConfigured := slices.ContainsFunc(n.configured, func(pattern string) bool {
		return matchesHost(pattern, address.Hostname()) || matchesHost(pattern, address.Host)
	})
	isNamed := func() bool {
		return n.servers[server] || slices.ContainsFunc(slices.Collect(maps.Keys(n.servers)), func(named string) bool { return serves(named, server) })
	}
	if isConfigured || n.holds(isNamed) {
		return nil
	}
	return fmt.Errorf("base does not name the host %s, so it is not contacted: list it under fetch.hosts in an earlier change", server)
}

// serves reports whether a public service hands out its content from a server.
func serves(named, server string) bool {
	for service, hosts := range servedFrom {
		if matchesHost(service, named) && slices.ContainsFunc(hosts, func(host string) bool { return matchesHost(host, server) }) {
			return true
		}
	}
	return false
}

func matchesHost(pattern, host string) bool {
	matches, _ := path.Match(strings.ToLower(pattern), host)
	return matches || pattern == host
}
