package committer_test

import (
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/internal/realdisk"
)

// pausingDisk is the real disk, with a call of pause before each step. It skips
// syncs, which change nothing that another process can see.
type pausingDisk struct {
	realdisk.Disk
	pause func()
}

func (d pausingDisk) Supports(feature string) bool {
	return feature != hadoopfs.NeedsSync && d.Disk.Supports(feature)
}

func (d pausingDisk) Mkdir(dir string, perm fs.FileMode) error {
	d.pause()
	return d.Disk.Mkdir(dir, perm)
}

func (d pausingDisk) MkdirsBeneath(dir, rel string) error {
	d.pause()
	return d.Disk.MkdirsBeneath(dir, rel)
}

func (d pausingDisk) Open(p string) (afero.File, error) {
	d.pause()
	return d.Disk.Open(p)
}

func (d pausingDisk) OpenFile(p string, flag int, perm fs.FileMode) (afero.File, error) {
	d.pause()
	file, err := d.Disk.OpenFile(p, flag, perm)
	if err != nil {
		return nil, err
	}
	return pausingFile{file, d.pause}, nil
}

func (d pausingDisk) RenameNoReplace(from, to string) error {
	d.pause()
	return d.Disk.RenameNoReplace(from, to)
}

func (d pausingDisk) Exchange(a, b string) error {
	d.pause()
	return d.Disk.Exchange(a, b)
}

func (d pausingDisk) Remove(p string) error {
	d.pause()
	return d.Disk.Remove(p)
}

// RemoveAll holds each directory open, as os.RemoveAll does, and so goes on
// deleting inside one that is renamed meanwhile.
func (d pausingDisk) RemoveAll(p string) error {
	if dir, err := os.OpenRoot(p); err == nil {
		d.empty(dir)
	}
	return d.Remove(p)
}

func (d pausingDisk) empty(dir *os.Root) {
	defer dir.Close()
	d.pause()
	entries, _ := fs.ReadDir(dir.FS(), ".")
	for _, e := range entries {
		if sub, err := dir.OpenRoot(e.Name()); err == nil {
			d.empty(sub)
		}
		d.pause()
		_ = dir.Remove(e.Name())
	}
}

type pausingFile struct {
	afero.File
	pause func()
}

func (f pausingFile) Write(p []byte) (int, error) {
	f.pause()
	return f.File.Write(p)
}

func (pausingFile) Sync() error { return nil }

// process is a function that takes steps on the real disk only when it is told to.
type process struct {
	turn   chan struct{}
	paused chan bool // false once it has returned
	alive  bool
}

func startProcess(run func(afero.Fs)) *process {
	p := &process{turn: make(chan struct{}), paused: make(chan bool), alive: true}
	go func() {
		<-p.turn
		run(pausingDisk{pause: func() {
			p.paused <- true
			<-p.turn
		}})
		p.paused <- false
	}()
	return p
}

// toTheEnd is more steps than any process takes.
const toTheEnd = math.MaxInt

// advance takes up to that many steps, and calls observe after each.
func (p *process) advance(steps int, observe func()) {
	for ; steps > 0 && p.alive; steps-- {
		p.turn <- struct{}{}
		p.alive = <-p.paused
		observe()
	}
}

// interleave runs the processes to their ends. A turn lasts up to a number of
// steps that the seed fixes, so that some schedules are in lockstep and others
// have long stalls.
func interleave(seed uint64, observe func(), processes []*process) {
	random := rand.New(rand.NewPCG(seed, 0))
	longestTurn := []int{1, 2, 4, 12, 40, 100}[seed%6]
	for next := 0; slices.ContainsFunc(processes, func(p *process) bool { return p.alive }); next += 1 + random.IntN(longestTurn) {
		processes[next%len(processes)].advance(1+random.IntN(longestTurn), observe)
	}
}
