// Package casefile reads the txtar cases that tests and the bundled example
// use, and turns one into a git repository with a base and a head commit.
package casefile

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

// Case is one situation with what helmguard must say about it.
type Case struct {
	// Base and Head map paths to contents.
	Base, Head map[string][]byte
	// Remotes holds the versions of other repositories, by their names.
	Remotes map[string][]Version
	Args    []string
	// Wants holds RULE SEVERITY OUTCOME WHERE for each expected finding.
	Wants [][]string
	// Refusal is text that exit code 2 must come with.
	Refusal string
	// Contains is text of the JSON, and Omits text of no output.
	Contains, Omits []string
	// Says and NeverSays are about the text report.
	Says, NeverSays []string
}

// Version is one tagged commit.
type Version struct {
	Tag   string
	Files map[string][]byte
}

// Load reads a case. Files under both/ are in both commits, base/ and head/ in one. Those
// under remote/NAME/TAG/ are in https://git.example.com/birch/NAME, which Args give as a clone.
func Load(name string) (*Case, error) {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		return nil, err
	}
	c := &Case{Base: map[string][]byte{}, Head: map[string][]byte{}, Remotes: map[string][]Version{}}
	stated := false
	for line := range strings.Lines(string(archive.Comment)) {
		switch key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ": "); key {
		case "args":
			c.Args = append(c.Args, strings.Fields(value)...)
		case "contains":
			c.Contains = append(c.Contains, value)
		case "omits":
			c.Omits = append(c.Omits, value)
		case "says":
			c.Says = append(c.Says, value)
		case "never-says":
			c.NeverSays = append(c.NeverSays, value)
		case "want":
			stated = true
			if refusal, ok := strings.CutPrefix(value, "refused "); ok {
				c.Refusal = refusal
			} else if value != "clean" {
				c.Wants = append(c.Wants, strings.SplitN(value, " ", 4))
			}
		}
	}
	if !stated {
		return nil, fmt.Errorf("%s has no want: line", name)
	}
	for _, file := range archive.Files {
		side, path, _ := strings.Cut(file.Name, "/")
		if side == "remote" {
			c.addRemote(strings.SplitN(path, "/", 3), file.Data)
			continue
		}
		if side != "head" {
			c.Base[path] = file.Data
		}
		if side != "base" {
			c.Head[path] = file.Data
		}
	}
	return c, nil
}

func (c *Case) addRemote(parts []string, data []byte) {
	name, tag := parts[0], parts[1]
	if c.Remotes[name] == nil {
		c.Args = append(c.Args, "--source=https://git.example.com/birch/"+name+"="+cloneOf(name))
	}
	i := slices.IndexFunc(c.Remotes[name], func(v Version) bool { return v.Tag == tag })
	if i < 0 {
		i, c.Remotes[name] = len(c.Remotes[name]), append(c.Remotes[name], Version{tag, map[string][]byte{}})
	}
	c.Remotes[name][i].Files[parts[2]] = data
}

// cloneOf is where a case's repository keeps another, outside its work tree.
func cloneOf(name string) string { return ".git/clones/" + name }

// ImportTagged is [Import] with a tag on each commit.
func ImportTagged(dir string, versions ...Version) error {
	var commits []map[string][]byte
	for _, v := range versions {
		commits = append(commits, v.Files)
	}
	err := Import(dir, commits...)
	for i := 0; err == nil && i < len(versions); i++ {
		_, err = Git(dir, "tag", "--annotate", "--message=release", versions[i].Tag, fmt.Sprintf("main~%d", len(versions)-1-i))
	}
	return err
}

// Env returns the process's environment without what would point git or
// helmguard at another repository, user or CI run.
func Env() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc([]string{"GIT_", "GITHUB_", "GITLAB_", "CI_", "PRE_COMMIT", "COLUMNS="}, func(prefix string) bool {
			return strings.HasPrefix(variable, prefix)
		})
	})
	return append(env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=case", "GIT_AUTHOR_EMAIL=case@example.com",
		"GIT_COMMITTER_NAME=case", "GIT_COMMITTER_EMAIL=case@example.com")
}

// Git runs git in dir, and returns its output without the last newline.
func Git(dir string, args ...string) (string, error) {
	return git(dir, nil, args...)
}

func git(dir string, stdin []byte, args ...string) (string, error) {
	command := exec.Command("git", args...)
	var stderr bytes.Buffer
	command.Dir, command.Env, command.Stdin, command.Stderr = dir, Env(), bytes.NewReader(stdin), &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// Unpack makes dir a repository whose branch main has base, then head, checked out.
func (c *Case) Unpack(dir string) error {
	if err := Import(dir, c.Base, c.Head); err != nil {
		return err
	}
	for name, versions := range c.Remotes {
		if err := ImportTagged(filepath.Join(dir, cloneOf(name)), versions...); err != nil {
			return err
		}
	}
	_, err := Git(dir, "reset", "--quiet", "--hard")
	return err
}

// Import makes dir a repository with one commit on main for each set of files.
// It checks nothing out.
func Import(dir string, commits ...map[string][]byte) error {
	if _, err := Git(".", "init", "--quiet", "--template=", "--initial-branch=main", filepath.Clean(dir)); err != nil {
		return err
	}
	var stream bytes.Buffer
	var previous map[string][]byte
	for i, files := range commits {
		message := fmt.Sprintf("commit %d", i+1)
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter case <case@example.com> %d +0000\ndata %d\n%s\n", 1_700_000_000+i, len(message), message)
		for name := range previous {
			if _, stays := files[name]; !stays {
				fmt.Fprintf(&stream, "D %s\n", name)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if was, existed := previous[name]; !existed || !bytes.Equal(was, files[name]) {
				fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", name, len(files[name]), files[name])
			}
		}
		previous = files
	}
	_, err := git(dir, stream.Bytes(), "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet")
	return err
}
