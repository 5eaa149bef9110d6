// Package action holds the tests of the scripts that release, download and build helmguard.
package action
