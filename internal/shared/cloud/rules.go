package cloud

import (
	"path"
	"slices"
	"strings"
)

// The rules and spellings that several providers have.

func when(replaces bool) Impact {
	if replaces {
		return Replaces
	}
	return Keeps
}

func switchedOff(e Edit) Impact { return when(e.From == "true") }

func removed(e Edit) Impact { return when(isZero(e.To)) }

func onceSet(e Edit) Impact { return when(e.From != "") }

// asSet makes equal the lists that hold the same items.
func asSet(list string) string {
	items := itemsOf(list)
	slices.Sort(items)
	return List(slices.Compact(items)...)
}

// sameLink mirrors CompareSelfLinkOrResourceName of terraform-provider-google: a name fits any link that ends in it.
func sameLink(a, b string) bool {
	_, fromProjectA, isLinkA := strings.Cut(a, "projects/")
	_, fromProjectB, isLinkB := strings.Cut(b, "projects/")
	if isLinkA && isLinkB {
		return fromProjectA == fromProjectB
	}
	return path.Base(a) == path.Base(b)
}
