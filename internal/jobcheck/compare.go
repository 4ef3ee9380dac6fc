package jobcheck

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/commitcheck/commitcheck/internal/check"
)

// Compare checks each committer under the same request, several at once.
func Compare(ctx context.Context, committers []Committer, req Request) ([]*check.Report, error) {
	reports := make([]*check.Report, len(committers))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var total atomic.Int64
	for i, c := range committers {
		own := req
		counted := 0
		if req.Progress != nil {
			own.Progress = func(states int) {
				req.Progress(int(total.Add(int64(states - counted))))
				counted = states
			}
		}
		group.Go(func() (err error) {
			reports[i], err = Run(ctx, c, own)
			return err
		})
	}
	return reports, group.Wait()
}
