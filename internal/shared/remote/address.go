// Package remote holds what parsers share in reading other repositories: how
// tools spell a source, and which sources one comparison reads.
package remote

import (
	"net"
	"net/url"
	"path"
	"regexp"
	"strings"
)

// Address is where a repository or a file is.
type Address struct {
	url.URL
	// scp is set for USER@HOST:PATH, whose path starts at the user's home.
	scp bool
}

var (
	scpForm  = regexp.MustCompile(`^(?:([\w.-]+)@)?([\w.-]+):(.*)$`)
	portPath = regexp.MustCompile(`^\d+(/|$)`)
	hostName = regexp.MustCompile(`^\w[\w.-]*$`)
)

// ParseAddress reads a URL, git's USER@HOST:PATH, or HOST/PATH, which it takes for https.
func ParseAddress(text string) (Address, bool) {
	var a Address
	if !strings.Contains(text, "://") {
		match := scpForm.FindStringSubmatch(text)
		if a.scp = match != nil && (match[1] != "" || !portPath.MatchString(match[3])); a.scp {
			text = "ssh://" + strings.Replace(text, ":", "/", 1)
		} else {
			text = "https://" + text
		}
	}
	parsed, err := url.Parse(text)
	if err != nil {
		return Address{}, false
	}
	a.URL, a.Host, a.Fragment = *parsed, strings.ToLower(parsed.Host), ""
	return a, hostName.MatchString(a.Hostname()) || net.ParseIP(a.Hostname()) != nil
}

// Key is equal for one repository, whatever the scheme, user, port, .git or case of the host.
func (a Address) Key() string {
	return a.Hostname() + "/" + strings.TrimSuffix(strings.Trim(a.Path, "/"), ".git")
}

// KeyOf returns the [Address.Key] of a text, and "" if it is no address.
func KeyOf(text string) string {
	if a, ok := ParseAddress(text); ok {
		return a.Key()
	}
	return ""
}

// Server returns the host, with its port unless that is the scheme's own.
func (a Address) Server() string {
	switch a.Scheme + a.Port() {
	case a.Scheme, "https443", "oci443", "ssh22":
		return a.Hostname()
	default:
		return a.Host
	}
}

// ForGit spells the address anew, so that git cannot read another host into it.
func (a Address) ForGit() string {
	if a.scp {
		return strings.TrimPrefix(a.User.Username()+"@", "@") + a.Host + ":" + strings.TrimPrefix(a.Path, "/")
	}
	return a.String()
}

// OverHTTPS returns the address at which most servers also offer a repository that has one for ssh.
func (a Address) OverHTTPS() Address {
	if a.Scheme != "ssh" {
		return a
	}
	return Address{URL: url.URL{Scheme: "https", Host: strings.TrimSuffix(a.Host, ":"+a.Port()), Path: path.Join("/", a.Path)}}
}
