package kube

import (
	"regexp"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
)

// modestQuantity leaves out long exponents, on which the library's arithmetic does not end.
var modestQuantity = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\d.]{1,40}([a-zA-Z]{0,2}|[eE][+-]?\d{1,2})$`) })

// Growth returns the sign of the step from one quantity to another, and false if either is none.
func Growth(old, now string) (int, bool) {
	if !modestQuantity().MatchString(old) || !modestQuantity().MatchString(now) {
		return 0, false
	}
	was, errOld := resource.ParseQuantity(old)
	is, errNow := resource.ParseQuantity(now)
	if errOld != nil || errNow != nil {
		return 0, false
	}
	return is.Cmp(was), true
}
