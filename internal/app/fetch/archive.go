package fetch

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"html"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
)

var (
	archiveEnding = regexp.MustCompile(`\.(zip|tar|tar\.gz|tgz|tar\.bz2|tbz2|tar\.xz|txz|tar\.zst|tzst)$`)
	getTag        = regexp.MustCompile(`<meta\s+name="terraform-get"\s+content="([^"]+)"`)
	errChecksum   = errors.New("its archive does not have the checksum that its address gives")
)

// fromArchive mirrors go-getter's HttpGetter: an address that names no archive says where the module is.
func (d *download) fromArchive(address remote.Address) (downloaded, error) {
	query := address.Query()
	format, checksum := query.Get("archive"), query.Get("checksum")
	if match := archiveEnding.FindStringSubmatch(address.Path); match != nil && format == "" {
		format = match[1]
	}
	if format == "" {
		query.Set("terraform-get", "1")
	}
	// A signed URL may depend on the order of its query.
	if query.Has("archive") || query.Has("checksum") || format == "" {
		query.Del("archive")
		query.Del("checksum")
		address.RawQuery = query.Encode()
	}
	got, err := d.getURL(&address.URL, "", d.limit)
	switch {
	case err != nil:
		return downloaded{}, err
	case format == "":
		location := got.header.Get("X-Terraform-Get")
		if match := getTag.FindSubmatch(got.body); match != nil && location == "" {
			location = html.UnescapeString(string(match[1]))
		}
		found, err := d.fromLocation(got.from, location)
		found.moves = true
		return found, err
	case !hasChecksum(got.body, checksum):
		return downloaded{}, errChecksum
	}
	found, err := d.byContent(address, got.body, func(p *packer) error { return p.addArchive(format, got.body) })
	found.moves = found.moves && checksum == ""
	return found, err
}

// hasChecksum checks the two kinds that are still secure.
func hasChecksum(data []byte, checksum string) bool {
	switch kind, sum, _ := strings.Cut(strings.ToLower(checksum), ":"); kind {
	case "sha256":
		return sum == fmt.Sprintf("%x", sha256.Sum256(data))
	case "sha512":
		return sum == fmt.Sprintf("%x", sha512.Sum512(data))
	default:
		return true
	}
}

func (d *download) fromFile(address remote.Address) (downloaded, error) {
	got, err := d.getURL(&address.URL, "", min(d.limit, source.MaxFileSize))
	if err != nil {
		return downloaded{}, err
	}
	return d.byContent(address, got.body, func(p *packer) error {
		return p.add(remote.FileName, 0, int64(len(got.body)), bytes.NewReader(got.body))
	})
}

// byContent keeps a download under its digest. Its URL is pinned if the path has a version or a commit in it.
func (d *download) byContent(address remote.Address, data []byte, fill func(*packer) error) (found downloaded, err error) {
	sum := sha256.Sum256(data)
	found.key, found.version = fmt.Sprintf("content %s %x", path.Ext(address.Path), sum), fmt.Sprintf("%.6x", sum)
	found.moves = !source.VersionInURL().MatchString(address.Path)
	found.tree, err = d.tree(found.key, fill)
	return found, err
}

// maxLocations bounds the addresses that only name a further one.
const maxLocations = 4

// fromLocation gets a module from where a server says that it is.
func (d *download) fromLocation(from *url.URL, location string) (downloaded, error) {
	if relative, err := url.Parse(location); err == nil && (strings.HasPrefix(location, "/") || strings.HasPrefix(location, "./") || strings.HasPrefix(location, "../")) {
		location = from.ResolveReference(relative).String()
	}
	module, ok := remote.Module(location, "")
	if d.locations++; location == "" || d.locations > maxLocations {
		return downloaded{}, errUnreachable
	}
	if !ok {
		return downloaded{}, errProtocol
	}
	// A server cannot have credentials sent to another, unless base names that repository too.
	if address, ok := remote.ParseAddress(module.Address); ok && address.Hostname() != from.Hostname() {
		d.withCredentials = d.named.has(address)
	}
	found, err := d.get(module.Source)
	found.dir = strings.TrimPrefix(path.Join("/", found.dir, module.Path), "/")
	return found, err
}
