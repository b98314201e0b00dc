module example.com/own

// Within this repository go.work supplies driftfront. A copy elsewhere drops that
// file and runs: go get github.com/driftfront/driftfront
go 1.26.0
