package sender

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/driftfront/driftfront/internal/control"
	"github.com/driftfront/driftfront/internal/source"
	"github.com/driftfront/driftfront/io/fileio"
	"github.com/driftfront/driftfront/optim/dispatch"
	"github.com/driftfront/driftfront/schemas"
)

// Files reads each path in turn, as ReadFromFiles would.
func Files(paths []fileio.ReadConfig, log *control.Log) Input {
	return func(ctx context.Context, take func(schemas.Batch) error) error {
		for _, cfg := range paths {
			if err := source.Each(ctx, cfg.Path, cfg, log.Print, take); err != nil || ctx.Err() != nil {
				return err
			}
		}
		return nil
	}
}

// Generate gives endless updates of random open legs, each to within a share of
// its cost in p. They do not add up, so the problem stays near p.
func Generate(p *dispatch.Problem, keys []string, spread float64, seed uint64) (Input, error) {
	if p.Stops() < 2 {
		return nil, errors.New("the problem has no leg to change")
	}
	if err := p.Reachable(); err != nil { // so there are open legs
		return nil, err
	}
	matrices := []string{"VALUE", "COST"} // jMetalSP's names
	for k := len(matrices); k < len(p.Objectives()); k++ {
		matrices = append(matrices, strconv.Itoa(k))
	}
	random := rand.New(rand.NewPCG(seed, 0))
	return func(ctx context.Context, take func(schemas.Batch) error) error {
		for ctx.Err() == nil {
			records := make([]schemas.Record, 0, source.BatchRecords)
			for len(records) < cap(records) {
				k, x, y := random.IntN(len(matrices)), random.IntN(p.Stops()), random.IntN(p.Stops())
				cost := p.Cost(k, x, y)
				if x == y || math.IsInf(cost, 1) {
					continue
				}
				u := schemas.MatrixUpdate{MatrixIdentifier: matrices[k], X: int32(x), Y: int32(y), Value: cost * (1 + spread*(2*random.Float64()-1))}
				r := schemas.Record{Kind: schemas.KindMatrixUpdate, Payload: u.AppendAvro(make([]byte, 0, 24))}
				if len(keys) > 0 {
					r.Key = keys[random.IntN(len(keys))]
				}
				records = append(records, r)
			}
			if err := take(schemas.Batch{Origin: "generated", Records: records}); err != nil {
				return err
			}
		}
		return nil
	}, nil
}
