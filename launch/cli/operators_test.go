package cli

import (
	"database/sql"
	"strings"
	"testing"
)

func TestSpeedReadingsBecomeRoutesAndRows(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "init", "--example", "speeds")
	// Two hours in windows of 15 minutes, for 180 roads.
	if _, _, summary := invoke(t.Context(), "run", "job.yaml", "--set", "plan.settle=2000"); !strings.Contains(summary, "9 results, 1,440 changes applied, 0 rejected") {
		t.Fatal(summary)
	}
	db := must(sql.Open("sqlite", "fronts.db"))
	defer db.Close()
	var versions int
	var dawn, rush float64
	must(0, db.QueryRow(`SELECT count(DISTINCT version), min(time) FILTER (WHERE version = 0), min(time) FILTER (WHERE version = 8) FROM points`).Scan(&versions, &dawn, &rush))
	if versions != 9 || rush <= dawn {
		t.Errorf("%d versions; the fastest route takes %v s at dawn and %v s in the rush", versions, dawn, rush)
	}
}
