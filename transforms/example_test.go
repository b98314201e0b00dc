package transforms_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/driftfront/driftfront/catalog"
	"github.com/driftfront/driftfront/io/fileio"
	"github.com/driftfront/driftfront/runners/direct"
	"github.com/driftfront/driftfront/schemas"
	"github.com/driftfront/driftfront/transforms"
)

func init() { beam.RegisterFunction(announce) }

func announce(r schemas.Result) {
	fmt.Printf("version %d includes %d changes\n", r.Version, r.ChangesApplied)
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// Catches up on a folder of changes twice. The second run resumes from the first's snapshot.
func ExampleOptimize() {
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)

	for i, changes := range []string{"c 0 1 900\nc 1 0 900\n", "c 2 3 50\n"} {
		must(0, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".txt")), []byte(changes), 0o644))

		p, s := beam.NewPipelineWithRoot()
		batches := must(fileio.Read(s, fileio.ReadConfig{Path: filepath.Join(dir, "*.txt")}))
		fronts := must(transforms.Optimize(s, transforms.OptimizeConfig{
			Problem:  catalog.City{Stops: 20},
			Mode:     transforms.CatchUp,
			Settle:   transforms.Budget{Evaluations: 10_000},
			Snapshot: filepath.Join(dir, "state"),
		}, batches))
		beam.ParDo0(s, announce, fronts.Results)
		receipts := must(fileio.WriteJSON(s, fileio.WriteConfig{Path: filepath.Join(dir, "fronts.jsonl")}, fronts.Results))
		fronts.CommitAfter(s, receipts)
		must(0, direct.Run(context.Background(), p))
	}
	// Output:
	// version 1 includes 2 changes
	// version 2 includes 3 changes
}
