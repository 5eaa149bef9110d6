package fetch

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/release"
)

// clones are the repositories on this machine: those of --source, the one under check, and its submodules.
type clones struct {
	ctx   context.Context
	env   []string
	own   *clone
	given map[string]*clone
	// origin returns the address of the remote of the repository under check, or "".
	origin func() string
	// submodules holds nil for one that does not open.
	submodules memo.Map[string, *gittree.Repo]

	mu     sync.Mutex
	opened []*gittree.Repo
}

type clone struct {
	*gittree.Repo
	refs func() refs
}

// newClone takes a branch from origin where the clone has none of its own, and with originFirst wherever origin has it.
func newClone(repo *gittree.Repo, originFirst bool) *clone {
	return &clone{repo, sync.OnceValue(func() refs {
		// It fails for a repository without refs.
		text, _ := repo.Git("show-ref", "--head")
		all := parseRefs(text)
		for name, id := range maps.Clone(all) {
			if branch, ok := strings.CutPrefix(name, "refs/remotes/origin/"); ok && (originFirst || all[branchPrefix+branch] == "") {
				all[branchPrefix+branch] = id
			}
		}
		if originFirst {
			// What is checked out is the change, and not the default branch.
			delete(all, "HEAD")
			if commit, err := repo.DefaultBranch(); err == nil {
				all["HEAD"] = commit.ID
			}
		}
		return all
	})}
}

func openClones(ctx context.Context, repo *gittree.Repo, options Options) (*clones, error) {
	// A partial clone would fetch what it lacks.
	env := append(slices.Clip(options.Env), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	c := &clones{ctx: ctx, env: env, own: newClone(repo, true), given: map[string]*clone{}}
	c.origin = sync.OnceValue(func() string {
		address, _ := repo.Git("config", "--get", "remote.origin.url")
		return address
	})
	for _, address := range slices.Sorted(maps.Keys(options.Clones)) {
		keys := keysOfFlag(address)
		if keys == nil {
			return c, fmt.Errorf("--source: %s is neither a URL nor the address of a module", redact.Address(address))
		}
		opened, err := c.open(options.Clones[address])
		if err != nil {
			return c, fmt.Errorf("--source: %s is not the top of a git repository that can be read: clone %s there", options.Clones[address], redact.Address(address))
		}
		given := newClone(opened, false)
		for _, key := range keys {
			c.given[key] = given
		}
	}
	return c, nil
}

// keysOfFlag returns the keys of all that an address may mean. A registry ignores case.
func keysOfFlag(address string) (keys []string) {
	if module, ok := remote.Module(address, ""); ok {
		address = module.Address
	}
	if key := remote.KeyOf(address); key != "" {
		keys = []string{key, "module " + strings.ToLower(key)}
	}
	return keys
}

// keysOf returns the keys under which a source's clone may be given. The public
// registries publish github.com/OWNER/terraform-PROVIDER-NAME as OWNER/NAME/PROVIDER.
func keysOf(source release.Source) []string {
	key := remote.KeyOf(source.Address)
	if source.Kind != release.RegistrySource {
		return []string{key}
	}
	key = strings.ToLower(key)
	parts := strings.Split(key, "/")
	if len(parts) == 4 && (parts[0] == "registry.terraform.io" || parts[0] == "registry.opentofu.org") {
		return []string{"module " + key, "module registry.terraform.io/" + path.Join(parts[1:]...), fmt.Sprintf("module github.com/%s/terraform-%s-%s", parts[1], parts[3], parts[2])}
	}
	return []string{"module " + key}
}

// open opens the repository whose top is dir, and never one above it.
func (c *clones) open(dir string) (*gittree.Repo, error) {
	top, err := filepath.Abs(dir)
	if err == nil {
		top, err = filepath.EvalSymlinks(top)
	}
	if err != nil {
		return nil, err
	}
	repo, err := gittree.Open(c.ctx, top, append(slices.Clip(c.env), "GIT_CEILING_DIRECTORIES="+filepath.Dir(top)))
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.opened = append(c.opened, repo)
	}
	return repo, err
}

func (c *clones) close() {
	for _, repo := range c.opened {
		repo.Close()
	}
}

func (c *clones) err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, repo := range c.opened {
		if err := repo.Err(); err != nil {
			return fmt.Errorf("in %s: %w", repo.Dir, err)
		}
	}
	return nil
}

// addressOf returns a source's address, which for a submodule may be relative to origin's. It is "" where that is not known.
func (c *clones) addressOf(source release.Source) string {
	if !strings.HasPrefix(source.Address, "../") && !strings.HasPrefix(source.Address, "./") {
		return source.Address
	}
	origin, ok := remote.ParseAddress(c.origin())
	if !ok || source.Submodule == "" {
		return ""
	}
	origin.Path = path.Join(origin.Path, source.Address)
	return origin.ForGit()
}

// fetch mounts a source that is on this machine. What the repository under check lacks is no failure, since no flag has asked for it.
func (c *clones) fetch(source release.Source) release.Fetched {
	if source.Kind == release.ArchiveSource || source.Kind == release.FileSource {
		return release.Fetched{}
	}
	if dir := c.checkedOut(source); dir != "" {
		return release.Fetched{Dir: dir}
	}
	source.Address = c.addressOf(source)
	for _, key := range keysOf(source) {
		if given := c.given[key]; given != nil {
			return c.mount(given, source)
		}
	}
	if key := remote.KeyOf(source.Address); source.Kind == release.GitSource && (source.Own || key != "" && strings.EqualFold(key, remote.KeyOf(c.origin()))) {
		return release.Fetched{Dir: c.mount(c.own, source).Dir}
	}
	return release.Fetched{}
}

func (c *clones) checkedOut(submodule release.Source) string {
	if submodule.Submodule == "" || c.own.Bare {
		return ""
	}
	// No symlink leads out of the checkout.
	if _, err := fs.Lstat(c.own.Checkout(), path.Join(submodule.Submodule, ".git")); err != nil {
		return ""
	}
	repo := c.submodules.Get(submodule.Submodule, func() *gittree.Repo {
		repo, _ := c.open(filepath.Join(c.own.Dir, filepath.FromSlash(submodule.Submodule)))
		return repo
	})
	if repo == nil {
		return ""
	}
	commit, err := repo.Commit(submodule.Ref)
	if err != nil {
		return ""
	}
	return c.own.Mount(cmp.Or(remote.KeyOf(c.addressOf(submodule)), submodule.Submodule), revision{id: commit.ID}.version(), commit.Tree)
}

func (c *clones) mount(from *clone, source release.Source) release.Fetched {
	chosen, err := from.refs().choose(source)
	if err != nil {
		return release.Fetched{Err: err}
	}
	commit, err := from.Commit(chosen.id)
	if err != nil {
		return release.Fetched{Err: lacksRef(source)}
	}
	return release.Fetched{Dir: c.own.Mount(remote.KeyOf(source.Address), chosen.version(), commit.Tree)}
}
