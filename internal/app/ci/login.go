package ci

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// login is a token, and the one server to which git may send it.
type login struct {
	server, token string
	// configured is the GIT_CONFIG_COUNT that the job already has.
	configured int
}

// lowSpeedLimit ends a transfer that has stalled for a minute.
var lowSpeedLimit = []string{"GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=60"}

// Git has `fetch --no-write-fetch-head` from the first of these, and reads GIT_CONFIG_COUNT from the second.
const oldestToFetch, oldestForToken = "2.29", "2.31"

// remote runs a git command that talks to origin: with the clone's own
// credentials, and then with the token.
func (c *clone) remote(args ...string) (string, error) {
	out, err := c.GitRemote(lowSpeedLimit, args...)
	if err == nil {
		return out, nil
	}
	needed := oldestToFetch
	if c.login.server != "" && c.login.token != "" {
		needed = oldestForToken
		out, err = c.GitRemote(append(c.login.environment(), lowSpeedLimit...), args...)
	}
	if err != nil {
		if old := c.Require(needed); old != nil {
			return "", old
		}
	}
	if err != nil && c.login.token != "" {
		err = errors.New(strings.NewReplacer(c.login.token, "***", c.login.basic(), "***").Replace(err.Error()))
	}
	return out, err
}

func (l login) basic() string {
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + l.token))
}

// environment hands git the token where other processes cannot read it, as they can arguments.
func (l login) environment() []string {
	scope := "http." + strings.TrimSuffix(l.server, "/") + "/."
	settings := [][2]string{
		// The empty value drops a header that the checkout left, since two are refused.
		{scope + "extraheader", ""},
		{scope + "extraheader", "AUTHORIZATION: basic " + l.basic()},
		// Git would send the header on to wherever it is redirected.
		{scope + "followRedirects", "false"},
	}
	env := []string{fmt.Sprintf("GIT_CONFIG_COUNT=%d", l.configured+len(settings))}
	for i, setting := range settings {
		n := l.configured + i
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, setting[1]))
	}
	return env
}

// JobToken returns GitHub's own URL, and the environment in which git sends it the job's token. Outside a job that has one, both are empty.
func JobToken(getenv func(string) string) (server string, env []string) {
	if l := gitHubLogin(getenv); l.server != "" && l.token != "" {
		return l.server, l.environment()
	}
	return "", nil
}

func gitHubLogin(getenv func(string) string) login {
	configured, _ := strconv.Atoi(getenv("GIT_CONFIG_COUNT"))
	return login{server: getenv("GITHUB_SERVER_URL"), token: getenv("GITHUB_TOKEN"), configured: configured}
}
