package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftfront/driftfront/internal/control"
	"github.com/driftfront/driftfront/internal/spell"
	"github.com/driftfront/driftfront/launch/internal/monitor"
	"github.com/driftfront/driftfront/launch/internal/report"
	"github.com/driftfront/driftfront/pipelines"
	"github.com/driftfront/driftfront/runners/direct"
)

var runners = []string{"direct", "flink", "spark"}

func runCommand() *cobra.Command {
	var l launch
	var overrides []string
	var runner, endpoint string
	cmd := &cobra.Command{
		Use:   "run JOB.yaml",
		Short: "Run a job",
		Long: "Run a job until its input ends. Ctrl-C or --for stops it early: what has been read\n" +
			"is applied, and a last front is published.",
		Example: "  driftfront run job.yaml --set plan.seed=2 --for 10m --report report.html",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			switch {
			case !slices.Contains(runners, runner):
				return spell.Unknown("runner", runner, runners)
			case runner != "direct" || endpoint != "":
				return errors.New("this version runs jobs in its own process only: use --runner direct, without --endpoint")
			case cmd.Flags().Changed("for") && l.limit <= 0:
				return errors.New("--for must be a positive duration, such as 30s")
			}
			if l.job, err = pipelines.Load(args[0], overrides...); err != nil {
				return err
			}
			l.display = &progressLines{out: cmd.ErrOrStderr(), every: 5 * time.Second, line: monitor.Status.Progress}
			summary := cmd.OutOrStdout()
			if l.job.WritesStdout() {
				summary = cmd.ErrOrStderr()
			}
			return l.run(cmd.Context(), summary)
		},
	}
	jobArgument(cmd, &overrides)
	cmd.Flags().StringVar(&runner, "runner", "direct", "where to run: direct is Beam's Prism, in this process")
	cmd.Flags().StringVar(&endpoint, "endpoint", "", "a Beam job server, as `HOST:PORT`")
	cobra.CheckErr(cmd.Flags().MarkHidden("endpoint"))
	cmd.Flags().DurationVar(&l.limit, "for", 0, "stop after this `DURATION`")
	cmd.Flags().StringVar(&l.report, "report", "", "write an HTML report to `FILE` at the end")
	completeFlag(cmd, "runner", runners[:1])
	return cmd
}

// launch is one run of a job.
type launch struct {
	job     *pipelines.Job
	limit   time.Duration
	report  string
	display display
	// picture adds a drawing of the last front to the summary.
	picture bool
}

func (l launch) run(ctx context.Context, summary io.Writer) error {
	if l.report != "" {
		if err := report.Check(l.report); err != nil {
			return err
		}
	}
	if err := l.job.Check(ctx); err != nil {
		return failed(err)
	}
	p, err := l.job.Build()
	if err != nil {
		return err
	}
	watcher, job := &monitor.Monitor{}, control.Of(p.Root())
	job.Observer, job.Print = watcher, l.display.note

	start := time.Now()
	if l.limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, l.limit)
		defer cancel()
	}
	running, ended := context.WithCancel(context.Background())
	var shown sync.WaitGroup
	shown.Go(func() { l.display.follow(running, watcher) })
	err = direct.Run(ctx, p)
	ended()
	shown.Wait()

	status := watcher.Status()
	if err != nil && len(status.Tracks) == 0 {
		return failed(err)
	}
	lines := status.Summary(l.job.Name, time.Since(start))
	if l.picture && len(status.Tracks) == 1 {
		lines = append([]string{lines[0], ""}, status.Tracks[0].Picture(pictureWidth, pictureHeight)...)
	}
	printLines(summary, lines...)
	if l.report != "" {
		if failure := report.Write(l.report, l.job.Name, status); failure != nil {
			return failed(errors.Join(err, failure))
		}
		fmt.Fprintf(summary, "  %-12s %s\n", "report", l.report)
	}
	return failed(err)
}
