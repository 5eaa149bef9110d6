package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/helmguard/helmguard/internal/app/ci"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/release"
)

// gitSettings keep git from running or asking anything, and from going elsewhere.
var gitSettings = []string{
	"-c", "core.hooksPath=" + os.DevNull, "-c", "http.followRedirects=false", "-c", "fetch.uriProtocols=", "-c", "transfer.bundleURI=false",
	"-c", "credential.interactive=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "fetch.unpackLimit=1",
}

var gitEnvironment = []string{"GIT_ALLOW_PROTOCOL=https:ssh", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never", "LC_ALL=C"}

// route is one way to reach a repository.
type route struct {
	address remote.Address
	// anonymous hides the user's credentials from git, and token adds the job's.
	anonymous, token bool
}

// listing is the refs of a repository, and the route that gave them.
type listing struct {
	refs
	route route
}

type listingKey struct {
	address, pattern string
	withCredentials  bool
}

// gitDownload is a download that has an empty repository to work in.
type gitDownload struct {
	*download
	dir string
}

func (d *download) fromGit(address remote.Address, source release.Source) (downloaded, error) {
	if address.Scheme != "https" && address.Scheme != "ssh" {
		return downloaded{}, errProtocol
	}
	dir, err := os.MkdirTemp("", "helmguard-*")
	if err != nil {
		return downloaded{}, errDisk
	}
	defer os.RemoveAll(dir)
	g := &gitDownload{d, dir}
	key := listingKey{address: address.ForGit(), withCredentials: d.withCredentials}
	if name := cmp.Or(source.Ref, "HEAD"); source.Range == "" && (name == "HEAD" || strings.HasPrefix(shortRef(name), "refs/")) {
		key.pattern = name
	}
	// Both sides get one answer, however a branch moves meanwhile.
	listed := d.listings.Get(key, func() (r result[*listing]) {
		r.value, r.err = g.list(address, key.pattern)
		return r
	})
	if listed.err != nil {
		return downloaded{}, listed.err
	}
	chosen, err := listed.value.choose(source)
	if err != nil {
		return downloaded{}, err
	}
	got := downloaded{version: chosen.version(), key: "git " + address.Server() + " " + address.Key() + " " + cmp.Or(listed.value.refs[chosen.name+"^{}"], chosen.id)}
	got.moves = source.Range != "" || chosen.name != "" && (!strings.HasPrefix(chosen.name, tagPrefix) || !isPinned(chosen.name))
	got.tree, err = d.tree(got.key, func(p *packer) error { return g.fetch(listed.value.route, chosen, p) })
	if errors.Is(err, errNoCommit) {
		err = lacksRef(source)
	}
	return got, err
}

// routes lists the ways to try. Ssh always shows a key, so it is only for the repositories that base names.
func (d *download) routes(address remote.Address) []route {
	https := address.OverHTTPS()
	if !d.withCredentials {
		return []route{{address: https, anonymous: true}}
	}
	routes := []route{{address: address}}
	if address.Scheme == "ssh" {
		// A runner seldom has the key that the cluster has.
		routes = append(routes, route{address: https})
	}
	server, _ := ci.JobToken(d.getenv)
	if gitHub, ok := remote.ParseAddress(server); ok && gitHub.Server() == https.Server() {
		routes = append(routes, route{address: https, token: true})
	}
	return routes
}

// list returns the branches and tags of a repository, or the one ref that a pattern names.
func (g *gitDownload) list(address remote.Address, pattern string) (*listing, error) {
	var first error
	for _, r := range g.routes(address) {
		found, err := g.listBy(r, pattern)
		if err == nil {
			return found, nil
		}
		if first == nil || errors.Is(first, errUnreachable) {
			first = err
		}
	}
	return nil, first
}

func (g *gitDownload) listBy(r route, pattern string) (*listing, error) {
	for range maxRedirects {
		repo, err := g.open(g.ctx, r)
		if err != nil {
			return nil, err
		}
		args := []string{"ls-remote", "--heads", "--tags", "--", r.address.ForGit()}
		if pattern != "" {
			args = []string{"ls-remote", "--", r.address.ForGit(), pattern}
		}
		text, err := g.run(repo, r, args...)
		if repo.Close(); !errors.Is(err, errRedirect) {
			return &listing{parseRefs(text), r}, err
		}
		if r, err = g.follow(r); err != nil {
			return nil, err
		}
	}
	return nil, errUnreachable
}

// follow asks where a repository has gone. Git would follow a redirect anywhere.
func (g *gitDownload) follow(r route) (route, error) {
	const service = "/info/refs"
	asked := r.address.JoinPath(service)
	asked.RawQuery, asked.User = "service=git-upload-pack", nil
	request, err := http.NewRequestWithContext(g.ctx, http.MethodGet, asked.String(), nil)
	if err != nil {
		return r, errAddress
	}
	transport := g.transport(maxDownload)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return r, transport.safeError(err)
	}
	defer response.Body.Close()
	target, err := response.Location()
	if err != nil {
		return r, errUnreachable
	}
	target.Path, target.RawPath, target.RawQuery = strings.TrimSuffix(target.Path, service), "", ""
	moved, ok := remote.ParseAddress(target.String())
	if !ok || moved.Scheme != "https" {
		return r, errProtocol
	}
	if moved.Key() != r.address.Key() || moved.Server() != r.address.Server() {
		r = route{anonymous: true}
	} else {
		moved.User = r.address.User
	}
	r.address = moved
	return r, g.named.permit(moved)
}

// open returns the empty repository, with the environment of a route.
func (g *gitDownload) open(ctx context.Context, r route) (*gittree.Repo, error) {
	env := slices.Concat(g.Env, gitEnvironment)
	if r.anonymous {
		env = g.withoutCredentials(env)
	}
	repo, err := gittree.Init(ctx, filepath.Join(g.dir, "repository"), env)
	if err != nil {
		return nil, errDisk
	}
	return repo, nil
}

var (
	credentialVariable = regexp.MustCompile(`^(GIT_CONFIG\w*|GIT_SSL_(CERT|KEY)\w*|GIT_SSH\w*|SSH_AUTH_SOCK|NETRC|KRB5\w*)=`)
	// connectionSettings are what git needs of the user's configuration to reach a server at all.
	connectionSettings = `^http\.(.*\.)?(sslcainfo|sslcapath|sslbackend|sslverify|proxy)$`
)

// withoutCredentials gives git an empty home, which has no helper, header, cookie or .netrc.
func (g *gitDownload) withoutCredentials(env []string) []string {
	settings, _ := g.repo.Git("config", "-z", "--show-scope", "--get-regexp", connectionSettings)
	env = slices.DeleteFunc(env, credentialVariable.MatchString)
	count := 0
	for record := range slices.Chunk(strings.Split(settings, "\x00"), 2) {
		if key, value, ok := strings.Cut(record[len(record)-1], "\n"); ok && record[0] != "local" {
			env, count = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value)), count+1
		}
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count), "GIT_CONFIG_NOSYSTEM=1", "HOME="+g.dir, "USERPROFILE="+g.dir, "XDG_CONFIG_HOME="+g.dir)
}

var (
	errRedirect = errors.New("its repository redirects")
	errNoCommit = errors.New("no such commit")
)

// gitErrors tell what git's message means. The message itself may hold what a server or a credential helper has said.
var gitErrors = []struct {
	pattern string
	err     error
}{
	{`returned error: 30\d`, errRedirect},
	{`not our ref|unadvertised object|couldn't find remote ref`, errNoCommit},
	{`could not read (Username|Password)|Authentication failed|Permission denied|returned error: 40[13]|Invalid username`, errRefused},
	{`(?i)not found|returned error: 404|does not appear to be a git repository`, errors.New("its repository does not exist, or is hidden from these credentials")},
	{`Host key verification failed`, errors.New("ssh does not know its host's key")},
	{`(?i)certificate`, errCertificate},
	{`transport '\w+' not allowed`, errProtocol},
}

func (g *gitDownload) run(repo *gittree.Repo, r route, args ...string) (string, error) {
	var env []string
	if r.token {
		_, env = ci.JobToken(g.getenv)
	}
	// A setting for the host wins over a general one, and the user may have one.
	settings := append(slices.Clip(gitSettings), "-c", "http.https://"+r.address.Host+"/.followRedirects=false")
	out, err := repo.GitRemote(env, append(settings, args...)...)
	if err == nil {
		return out, nil
	}
	for _, known := range gitErrors {
		if matches, _ := regexp.MatchString(known.pattern, err.Error()); matches {
			return "", known.err
		}
	}
	return "", errUnreachable
}

// fetch packs one commit. Only an abbreviated id takes more than that commit, since no server looks one up.
func (g *gitDownload) fetch(r route, chosen revision, p *packer) error {
	ctx, cancel := context.WithCancelCause(g.ctx)
	defer cancel(nil)
	repo, err := g.open(ctx, r)
	if err != nil {
		return err
	}
	defer repo.Close()
	go g.watchSize(ctx, cancel)
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	if commitID.MatchString(chosen.id) {
		args = append(args, "--depth=1", "--", r.address.ForGit(), chosen.id)
	} else {
		args = append(args, "--", r.address.ForGit(), "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
	}
	if _, err = g.run(repo, r, args...); g.size() > g.limit || ctx.Err() != nil {
		return cmp.Or(context.Cause(ctx), overLimit(g.limit))
	} else if err != nil {
		return err
	}
	commit, err := repo.Commit(chosen.id)
	if err != nil {
		return errNoCommit
	}
	return p.addCommit(commit.Tree)
}

// watchSize ends a transfer that is over the limit, for which git has no setting.
func (g *gitDownload) watchSize(ctx context.Context, cancel context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond):
			if g.size() > g.limit {
				cancel(overLimit(g.limit))
			}
		}
	}
}

func (g *gitDownload) size() (size int64) {
	_ = filepath.WalkDir(g.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
