package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func pages() []string {
	return append(must(filepath.Glob(filepath.Join(must(filepath.Abs("../../docs")), "*.md"))), must(filepath.Abs("../../README.md")))
}

func TestGeneratedDocsAreCurrent(t *testing.T) {
	for file, command := range map[string]string{"reference.md": "list --markdown", "job.schema.json": "schema"} {
		if string(must(os.ReadFile("../../docs/"+file))) != succeed(t, strings.Fields(command)...) {
			t.Errorf("docs/%s is out of date: run make docs", file)
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	for _, page := range pages() {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllSubmatch(must(os.ReadFile(page)), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), string(link[1]))); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

// feed is a traffic feed of two links that make a ring.
const feed = `link_id,speed,status,data_as_of,encoded_poly_line
1,30,0,2019-03-21T08:00:00,_flwFn` + "`" + `ubMo}@?
2,20,0,2019-03-21T08:00:00,odnwFn` + "`" + `ubMn}@?
`

func TestEveryExampleAndEveryJobInTheDocsPassesLint(t *testing.T) {
	docs := pages()
	t.Chdir(t.TempDir())
	t.Setenv("KAFKA_PASSWORD", "example")
	for _, name := range exampleNames() {
		succeed(t, "init", name, "--example", name)
		save(name+"/feed.csv", feed)
		succeed(t, "lint", name+"/job.yaml")
	}
	for _, page := range docs {
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(must(os.ReadFile(page)), -1) {
			if job := string(block[1]); strings.Contains(job, "pipeline:") {
				save("starter/docs.yaml", job)
				if status, _, stderr := invoke(t.Context(), "lint", "starter/docs.yaml"); status != 0 {
					t.Errorf("%s: %s", page, stderr)
				}
			}
		}
	}
}

func TestAFeedIsReplayedOnItsOwnNetwork(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "init", "--example", "nyc-replay")
	_, rows, _ := strings.Cut(feed, "\n")
	save("feed.csv", feed+strings.NewReplacer("08:00", "08:05", ",30,", ",15,").Replace(rows))
	succeed(t, "run", "job.yaml", "--set", "plan.settle=100")
	// Each link is 1,112 m: at 30 and 20 mph the ring takes 207 s, and at 15 and 20 mph 290 s.
	results := resultsIn(t, "fronts.jsonl")
	if len(results) != 3 || int(results[1].Objectives[0][1]) != 207 || int(results[2].Objectives[0][1]) != 290 {
		t.Errorf("%+v", results)
	}
}
