// Package shareddata finds the public data sets that some tests and benchmarks
// use. They are not part of the repository.
package shareddata

import (
	"os"
	"path/filepath"
	"testing"
)

// Dir returns $DRIFTFRONT_DATA, or else shared/data beside the checkout that
// holds the working directory. The folder may not exist.
func Dir() string {
	if dir := os.Getenv("DRIFTFRONT_DATA"); dir != "" {
		return dir
	}
	root, _ := filepath.Abs(".") // without a working directory, nothing is found
	for root != filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			break
		}
		root = filepath.Dir(root)
	}
	return filepath.Join(root, "..", "shared", "data")
}

// Path returns a file of the data sets, and skips the test if it is absent.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(Dir(), name)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("no public data set %s: set DRIFTFRONT_DATA to a folder that has it", name)
	}
	return path
}
