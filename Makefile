.PHONY: build demo test integration lint docs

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
