package config

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-version"
)

// Majors is the range of major versions that constraints allow.
type Majors struct{ Lowest, Highest int }

var constraintClause = regexp.MustCompile(`^\s*(~>|>=|<=|!=|>|<|=)?\s*v?(\d+)((?:\.\d+)*)`)

// AllowedMajors reads version constraints, all of which must hold.
func AllowedMajors(constraints []string) Majors {
	majors := Majors{Highest: math.MaxInt}
	for clause := range strings.SplitSeq(strings.Join(constraints, ","), ",") {
		match := constraintClause.FindStringSubmatch(clause)
		if match == nil {
			continue
		}
		operator, rest := match[1], match[3]
		major, _ := strconv.Atoi(match[2])
		switch {
		case operator == "!=":
		case operator == ">" || operator == ">=":
			majors.Lowest = max(majors.Lowest, major)
		case operator == "<" && strings.Trim(rest, ".0") == "":
			majors.Highest = min(majors.Highest, major-1)
		case operator == "<" || operator == "<=":
			majors.Highest = min(majors.Highest, major)
		default:
			majors = Majors{max(majors.Lowest, major), min(majors.Highest, major)}
		}
	}
	return majors
}

var writtenVersion = regexp.MustCompile(`\d+(\.\d+)*`)

// HeldBelow reports whether version constraints rule out a version and all later ones.
func HeldBelow(constraints []string, first string) bool {
	text := strings.Join(constraints, ",")
	allowed, err := version.NewConstraint(text)
	if err != nil {
		return false
	}
	lowest := version.Must(version.NewVersion(first))
	return !slices.ContainsFunc(append(writtenVersion.FindAllString(text, -1), first, "999"), func(written string) bool {
		candidate, err := version.NewVersion(written)
		return err == nil && !candidate.LessThan(lowest) && allowed.Check(candidate)
	})
}

// Lock is what a dependency lock file says.
type Lock struct {
	// Versions holds the selected version of each provider, by its type.
	Versions map[string]string
	// Tofu is set when OpenTofu wrote the file.
	Tofu bool
}

// ReadLock reads a parsed .terraform.lock.hcl.
func ReadLock(file *File) Lock {
	lock := Lock{Versions: map[string]string{}}
	for _, block := range file.Body.Blocks {
		if version, ok := LiteralAttr(block, "version"); ok && len(block.Labels) == 1 {
			address := block.Labels[0]
			lock.Versions[address[strings.LastIndexByte(address, '/')+1:]] = version
			lock.Tofu = lock.Tofu || strings.HasPrefix(address, "registry.opentofu.org/")
		}
	}
	return lock
}
