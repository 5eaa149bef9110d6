// Package release is the model that parsers produce and rules judge. It is the
// same for every tool, and imports nothing else of helmguard.
//
// A parser reads one tree into an [Inventory], or two [Trees] into a
// [Comparison]. Each [Change] of a comparison states facts about one release,
// and rules turn those into a [Finding].
package release
