// Package jobs holds example job files.
package jobs

import "embed"

// Files holds the examples, each as NAME.yaml.
//
//go:embed *.yaml
var Files embed.FS
