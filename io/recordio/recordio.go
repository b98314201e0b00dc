// Package recordio generates general records, and has the settings by which every
// source reads them.
package recordio

import "github.com/driftfront/driftfront/internal/formats"

// Format is the format of general records, for a source's settings.
const Format = formats.Records

// Settings says how a source with that format reads them. The fields are described
// under "records" in docs/reference.md. A nil *Settings means the defaults.
type Settings = formats.RecordSettings
