package source

import (
	"errors"
	"io/fs"
	"testing"
)

// commit is a tree that knows only how far back it is, from 1.
type commit struct {
	fs.FS
	distance int
}

// lookBack searches a history whose nearest commits are broken. A distance of 0 is none.
func lookBack(length, broken int) (distance, tried int, err error) {
	history := func(yield func(fs.FS) bool) {
		for i := range length {
			if !yield(commit{distance: i + 1}) {
				return
			}
		}
	}
	tree, err := LastWorking(history, func(tree fs.FS) bool {
		tried++
		return tree.(commit).distance > broken
	})
	found, _ := tree.(commit)
	return found.distance, tried, err
}

func TestLastWorkingFindsTheNearestInFewTries(t *testing.T) {
	for _, length := range []int{1, nearAncestors, nearAncestors + 1, 100, MaxAncestors} {
		for broken := range length {
			if got, tried, err := lookBack(length, broken); got != broken+1 || err != nil || tried > 2*nearAncestors {
				t.Fatalf("%d of %d are broken: got %d after %d tries (%v)", broken, length, got, tried, err)
			}
		}
	}
}

func TestLastWorkingTellsTheFirstCommitFromTheLimit(t *testing.T) {
	for length, want := range map[int]error{0: nil, 22: nil, MaxAncestors - 1: nil, MaxAncestors: ErrLimit} {
		if got, _, err := lookBack(length, length); got != 0 || !errors.Is(err, want) {
			t.Errorf("all %d are broken: got %d (%v), want none (%v)", length, got, err, want)
		}
	}
	if tree, err := LastWorking(nil, func(fs.FS) bool { return true }); tree != nil || err != nil {
		t.Errorf("no history gives %v (%v)", tree, err)
	}
}
