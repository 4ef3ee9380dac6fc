//go:build amd64 || arm64

package capture

import (
	"github.com/commitcheck/commitcheck/internal/record/tracer"
)

// The calls that make changes durable. One whose thread was killed promises nothing.

func (w *watcher) watchSync(record func()) tracer.Watch {
	return tracer.Watch{Ordered: true, Done: func(result int64) {
		if result != tracer.Killed {
			record()
		}
	}}
}

func (w *watcher) fsync(c *tracer.Call) (tracer.Watch, error) {
	f, err := openedAs(c.Thread, descriptor(c.Args[0]))
	if f == nil {
		return tracer.Watch{}, err
	}
	if err := w.locate(c, f); err != nil {
		return tracer.Watch{}, err
	}
	if w.name(f.path) == "" && !f.sameFileSystem(w.home) {
		return tracer.Watch{}, nil
	}
	return w.watchSync(func() { w.synced(f) }), nil
}

// syncfs counts only if it covers all of the directory.
func (w *watcher) syncfs(c *tracer.Call) (tracer.Watch, error) {
	info, err := stat(c.Descriptor(descriptor(c.Args[0])))
	if err != nil || !info.sameFileSystem(w.home) || w.spansFileSystems {
		return tracer.Watch{}, err
	}
	return w.sync(c)
}

func (w *watcher) sync(*tracer.Call) (tracer.Watch, error) { return w.watchSync(w.syncedAll), nil }

func (w *watcher) msync(c *tracer.Call) (tracer.Watch, error) {
	regions, err := c.SharedMappings()
	start, end := c.Args[0], c.Args[0]+c.Args[1]
	return w.watchSync(func() {
		for _, region := range regions {
			from, to := max(start, region.Start), min(end, region.End)
			for _, m := range w.mappings {
				if m.number == region.Inode && from < to {
					offset := int64(region.Offset + from - region.Start)
					w.syncedRange(m, offset, offset+int64(to-from))
				}
			}
		}
	}), err
}
