.PHONY: build demo test integration lint docs bench bench-continuous example

build:
	go build -o bin/driftfront .

demo: build
	bin/driftfront demo --report out/demo.html

test:
	go test ./...

# Needs a broker: see .ci/run.
integration:
	go test -tags integration -count 1 -run Real ./...

lint:
	go vet -tags integration ./...
	golangci-lint run

docs: build
	bin/driftfront list --markdown > docs/reference.md
	bin/driftfront schema > docs/job.schema.json

bench: bench-continuous

# Installs pygmo and pymoo into .cache/. The DF race takes about eight minutes.
bench-continuous: build
	go run ./bench/continuous zdt1
	go run ./bench/continuous df

# A module of its own, which go test ./... does not reach.
example:
	cd examples/own && go vet . && go run . run job.yaml
	cd examples/own && go run . bench dynamic relay --algorithm auto,nsga2,climber --seeds 5 --environments 6 --out ../../out/bench/relay
