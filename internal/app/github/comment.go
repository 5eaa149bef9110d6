package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/app/report"
)

// maxComment is GitHub's limit in characters. Counting bytes stays below it.
const maxComment = 65536

type comment struct {
	ID   int64
	Body string
	User struct{ Login string }
}

type commentBody struct {
	Body string `json:"body"`
}

// marker is hidden at the start of a comment, to find it again.
func marker(kind, key string) string {
	return fmt.Sprintf("<!-- helmguard:%s %s -->\n", kind, url.QueryEscape(key))
}

// Comment keeps one comment on a pull request in step with the report. It makes
// one only for an error, a warning or an acknowledged change. Jobs with different keys keep their own.
func (c *Client) Comment(ctx context.Context, number int, key string, r *report.Report, runURL string) error {
	comments, err := list[comment](ctx, c, "issues/%d/comments", number)
	if err != nil {
		return err
	}
	body := marker("comment", key)
	own, err := c.ownComments(ctx, comments, body)
	if err != nil {
		return err
	}
	resolved := !r.HasErrorsOrWarnings() && !r.HasAcknowledged()
	if resolved {
		body += "**Resolved.** What an earlier run found is gone.\n\n"
	}
	body += report.MarkdownText(r, report.Options{MaxBytes: maxComment - len(body), RunURL: runURL})
	switch {
	case len(own) == 0 && !resolved:
		_, err = c.call(ctx, http.MethodPost, c.repoURL("issues/%d/comments", number), commentBody{body}, nil)
	case len(own) > 0 && strings.TrimSpace(own[0].Body) != strings.TrimSpace(body):
		_, err = c.call(ctx, http.MethodPatch, c.repoURL("issues/comments/%d", own[0].ID), commentBody{body}, nil)
	}
	return err
}

// ownComments returns the comments that start with prefix and that this token wrote,
// since anyone can paste a marker.
func (c *Client) ownComments(ctx context.Context, comments []comment, prefix string) ([]comment, error) {
	comments = slices.DeleteFunc(comments, func(m comment) bool { return !strings.HasPrefix(m.Body, strings.TrimSpace(prefix)) })
	if len(comments) == 0 {
		return nil, nil
	}
	var user struct{ Login string }
	// A job's or an app's token has no user, and writes as a bot.
	if _, err := c.call(ctx, http.MethodGet, c.api.String()+"/user", nil, &user); err != nil && !errors.Is(err, ErrForbidden) {
		return nil, err
	}
	return slices.DeleteFunc(comments, func(m comment) bool {
		if user.Login == "" {
			return !strings.HasSuffix(m.User.Login, "[bot]")
		}
		return m.User.Login != user.Login
	}), nil
}
