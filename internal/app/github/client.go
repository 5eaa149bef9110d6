// Package github tells GitHub about a check: through the runner's files, and in
// a comment and suggestions on the pull request.
package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Bounds on one run, so that the API can never hold up a check for long.
const (
	requestTimeout = 30 * time.Second
	maxWait        = 2 * time.Minute
	maxAttempts    = 4
	maxPages       = 100
	maxAnswer      = 64 << 20
)

// ErrForbidden means that the token may not do this, as on a fork's pull request.
var ErrForbidden = errors.New("the token lacks the permission")

// errRejected means that GitHub found the request's content invalid.
var errRejected = errors.New("rejected")

// Client calls the REST API for one repository, one request at a time.
type Client struct {
	api               *url.URL
	repository, token string
	http              *http.Client
	waited            time.Duration
	sleep             func(context.Context, time.Duration) error
}

// NewClient returns a client for the repository of an Actions job.
func NewClient(getenv func(string) string) (*Client, error) {
	for _, name := range []string{"GITHUB_TOKEN", "GITHUB_API_URL", "GITHUB_REPOSITORY"} {
		if getenv(name) == "" {
			return nil, fmt.Errorf("%s is not set", name)
		}
	}
	api, err := url.Parse(strings.TrimSuffix(getenv("GITHUB_API_URL"), "/"))
	if err != nil || api.Host == "" {
		return nil, errors.New("GITHUB_API_URL is not a URL")
	}
	c := &Client{api: api, repository: getenv("GITHUB_REPOSITORY"), token: getenv("GITHUB_TOKEN"), sleep: sleep}
	c.http = &http.Client{Timeout: requestTimeout, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) >= maxAttempts {
			return http.ErrUseLastResponse
		}
		return c.checkHost(next.URL)
	}}
	return c, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

func (c *Client) checkHost(target *url.URL) error {
	if target.Scheme != c.api.Scheme || target.Host != c.api.Host {
		return fmt.Errorf("GitHub points to %s://%s, which is not its API", target.Scheme, target.Host)
	}
	return nil
}

// repoURL returns the address of a path under the repository.
func (c *Client) repoURL(format string, args ...any) string {
	return fmt.Sprintf("%s/repos/%s/%s", c.api, c.repository, fmt.Sprintf(format, args...))
}

// call sends one request, and decodes the answer into result unless that is nil.
func (c *Client) call(ctx context.Context, method, address string, body, result any) (http.Header, error) {
	for attempt := 1; ; attempt++ {
		answer, err := c.send(ctx, method, address, body)
		if err != nil {
			return nil, errors.New(c.masked(err.Error()))
		}
		if answer.status < http.StatusMultipleChoices {
			if result != nil {
				err = json.Unmarshal(answer.body, result)
			}
			return answer.header, err
		}
		wait, again := answer.retryAfter(method, attempt)
		if !again || attempt == maxAttempts || wait > maxWait-c.waited {
			return nil, c.failure(answer)
		}
		c.waited += wait
		if err := c.sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

func (c *Client) send(ctx context.Context, method, address string, body any) (*answer, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, address, &content)
	if err != nil {
		return nil, err
	}
	if err := c.checkHost(request.URL); err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	request.Header.Set("User-Agent", "helmguard")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	return &answer{response.StatusCode, response.Header, data}, err
}

func (a *answer) limited() bool {
	return a.status == http.StatusTooManyRequests || a.status == http.StatusForbidden &&
		(a.header.Get("Retry-After") != "" || a.header.Get("X-Ratelimit-Remaining") == "0" || bytes.Contains(a.body, []byte("rate limit")))
}

// retryAfter follows GitHub's rules for a rate limit.
func (a *answer) retryAfter(method string, attempt int) (time.Duration, bool) {
	if !a.limited() {
		// A POST that failed in the server may have taken effect all the same.
		return time.Duration(attempt) * time.Second, a.status >= http.StatusInternalServerError && method != http.MethodPost
	}
	if seconds, err := strconv.ParseUint(a.header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseInt(a.header.Get("X-Ratelimit-Reset"), 10, 64)
	if err == nil && a.header.Get("X-Ratelimit-Remaining") == "0" {
		return max(time.Second, time.Until(time.Unix(reset, 0))), true
	}
	return time.Minute, true
}

func (c *Client) failure(a *answer) error {
	var problem struct{ Message string }
	_ = json.Unmarshal(a.body, &problem) // A proxy's error page has no message.
	message := strings.TrimSpace(fmt.Sprintf("HTTP %d %.200s", a.status, c.masked(problem.Message)))
	switch {
	case a.limited():
		return fmt.Errorf("the rate limit lasts too long (%s)", message)
	case a.status == http.StatusForbidden || a.status == http.StatusNotFound:
		return fmt.Errorf("%w (%s)", ErrForbidden, message)
	case a.status == http.StatusUnprocessableEntity:
		return fmt.Errorf("%w (%s)", errRejected, message)
	default:
		return errors.New(message)
	}
}

func (c *Client) masked(text string) string {
	return strings.ReplaceAll(text, c.token, "***")
}

// list returns the items on all pages of a path under the repository.
func list[T any](ctx context.Context, c *Client, format string, args ...any) ([]T, error) {
	nextLink := regexp.MustCompile(`<([^>]+)>\s*;\s*rel="next"`)
	address := c.repoURL(format, args...) + "?per_page=100"
	var items []T
	for range maxPages {
		var page []T
		header, err := c.call(ctx, http.MethodGet, address, nil, &page)
		if err != nil {
			return nil, err
		}
		items = append(items, page...)
		next := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ","))
		if next == nil {
			return items, nil
		}
		address = next[1]
	}
	return nil, fmt.Errorf("there are more than %d pages", maxPages)
}
