package remote

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/release"
)

// Use is one place that names a source.
type Use struct {
	// User tells it from the other places that name the source.
	User string
	release.Source
}

// Content is what a Use reads. Its Dir is empty where it is not read.
type Content struct {
	Use
	release.Fetched
}

// Read reports whether the files are at hand. The Content may be nil.
func (c *Content) Read() bool { return c != nil && c.Dir != "" }

// Pending reports whether a download could still bring the files. The Content may be nil.
func (c *Content) Pending() bool { return c != nil && c.Downloadable }

// Failure returns why a reading that was asked for failed, or nil. The Content may be nil.
func (c *Content) Failure() error {
	if c == nil {
		return nil
	}
	return c.Err
}

// Session decides which sources one comparison reads. A parser evaluates both sides with what is on
// the machine, tells [Session.Settle] what the change needs, and evaluates again until that is all.
type Session struct {
	// Base and Head are for the evaluation of each side.
	Base, Head *Side

	downloaded map[release.Source]release.Fetched
	// withheld holds the uses that are left unread, each with the failure of its counterpart, if any.
	withheld map[Use]error
}

// Side opens sources for one side. The nil Side reads none.
type Side struct {
	session *Session
	fetch   release.Fetch
}

// NewSession takes the function of each side. Either may be nil.
func NewSession(base, head release.Fetch) *Session {
	s := &Session{downloaded: map[release.Source]release.Fetched{}, withheld: map[Use]error{}}
	if base != nil && head != nil {
		s.Base, s.Head = &Side{s, base}, &Side{s, head}
	}
	return s
}

// Open returns what is known of a source so far. It is safe for concurrent use, but not during [Session.Settle].
func (s *Side) Open(use Use) *Content {
	if s == nil {
		return &Content{Use: use}
	}
	content := &Content{use, s.fetch(use.Source, false)}
	if downloaded, ok := s.session.downloaded[use.Source]; ok {
		content.Fetched = downloaded
	}
	if err, ok := s.session.withheld[use]; ok {
		content.Fetched = release.Fetched{Err: err}
	}
	return content
}

// State is equal wherever [Side.Open] gives the same, also across sessions. It asks for nothing.
func (s *Side) State(use Use) string {
	if s == nil {
		return "off"
	}
	err, withheld := s.session.withheld[use]
	return fmt.Sprint(s.session.downloaded[use.Source], withheld, err)
}

// Digest is [Side.State] for all uses.
func (s *Side) Digest() string {
	if s == nil {
		return "off"
	}
	var parts []string
	for source, fetched := range s.session.downloaded {
		parts = append(parts, fmt.Sprint(source, fetched))
	}
	for use, err := range s.session.withheld {
		parts = append(parts, fmt.Sprint(use, err))
	}
	slices.Sort(parts)
	return strings.Join(parts, "\n")
}

// Pair is one use in base and in head. A side that lacks it is nil.
type Pair struct {
	Before, After *Content
	// Needed is set where the change may alter what it deploys.
	Needed bool
}

// Pairs matches the sources that one thing has in base and in head: by their use, and then by their address.
func Pairs(before, after []*Content, needed bool) (pairs []Pair) {
	type criterion = pair.Criterion[*Content, string]
	byUse := criterion{Key: func(c *Content) (string, bool) { return c.User + " " + KeyOf(c.Address), true }}
	byAddress := criterion{Key: func(c *Content) (string, bool) { return KeyOf(c.Address), true }}
	for _, p := range pair.Match(before, after, byUse, byAddress) {
		pairs = append(pairs, Pair{Before: p.Before, After: p.After, Needed: needed})
	}
	return pairs
}

// Pending reports whether a download could still bring a side.
func (p Pair) Pending() bool { return p.Before.Pending() || p.After.Pending() }

// maxRounds ends a chain of sources that name each other.
const maxRounds = 32

var errTooDeep = fmt.Errorf("sources name each other deeper than the limit of %d", maxRounds)

// Settle downloads what is needed, side by side. Once that is nothing, it withholds each source whose
// counterpart is not read, since all that it holds would look added or removed. It reports whether
// [Side.Open] now gives anything else. Round counts the calls for the same evaluation.
func (s *Session) Settle(pairs []Pair, round int) bool {
	wanted := map[release.Source]*Side{}
	for _, p := range pairs {
		if p.Needed && p.After.Pending() {
			wanted[p.After.Source] = cmp.Or(wanted[p.After.Source], s.Head)
		}
		if p.Needed && p.Before.Pending() {
			// Base's evaluation may be one that was kept, and what it names decides what head may ask for.
			s.Base.fetch(p.Before.Source, false)
			wanted[p.Before.Source] = s.Base
		}
	}
	if len(wanted) > 0 {
		s.download(wanted, round)
		return true
	}
	withheld := len(s.withheld)
	for _, p := range pairs {
		switch {
		case p.Before == nil || p.After == nil:
		case p.Before.Read() && !p.After.Read():
			s.withheld[p.Before.Use] = p.After.Err
		case p.After.Read() && !p.Before.Read():
			s.withheld[p.After.Use] = p.Before.Err
		}
	}
	return len(s.withheld) > withheld
}

func (s *Session) download(wanted map[release.Source]*Side, round int) {
	sources := slices.Collect(maps.Keys(wanted))
	results := make([]release.Fetched, len(sources))
	var downloads sync.WaitGroup
	for i, source := range sources {
		if results[i].Err = errTooDeep; round < maxRounds {
			downloads.Go(func() { results[i] = wanted[source].fetch(source, true) })
		}
	}
	downloads.Wait()
	for i, source := range sources {
		s.downloaded[source] = release.Fetched{Dir: results[i].Dir, Err: results[i].Err}
	}
}

// FailureRemedy is the advice for a source that could not be read.
const FailureRemedy = "Check that the address and the version exist, and that this job may read them. Or give a clone with --source."
