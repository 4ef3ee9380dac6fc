package explore

import (
	"sync"
	"sync/atomic"
)

const (
	// batchSize is fixed so that the order of discovery does not depend on the
	// number of threads.
	batchSize = 512
	// chunkSize is how many items a thread takes at a time.
	chunkSize = 8
)

// popBatch moves items from the top of the stack to batch.
func (s *search) popBatch(batch []item) []item {
	rest := max(len(s.stack)-batchSize, 0)
	batch = append(batch, s.stack[rest:]...)
	clear(s.stack[rest:])
	s.stack = s.stack[:rest]
	return batch
}

// expandBatch expands the items on all threads, and then merges the results in
// order. Items that needed real code, or taught the reducer something, are
// expanded again on this thread alone.
func (s *search) expandBatch(batch []item) {
	s.expandSealed(batch)
	for i := range batch {
		x := &s.expansions[i]
		if x.missed && s.ctx.Err() != nil {
			s.stack = append(s.stack, batch[i]) // real code can be slow, and time is up
			continue
		}
		if x.missed {
			s.expanders[0].expand(&batch[i], x)
		}
		spareStates.Put(batch[i].state)
		s.merge(x)
	}
}

// expandSealed expands the items in parallel, while nothing shared can change.
func (s *search) expandSealed(batch []item) {
	var taken atomic.Int64
	work := func(e *expander) {
		for {
			from := int(taken.Add(chunkSize)) - chunkSize
			if from >= len(batch) {
				return
			}
			for i := from; i < min(from+chunkSize, len(batch)); i++ {
				e.tryExpand(&batch[i], &s.expansions[i])
			}
		}
	}
	s.memo.Sealed = true
	var wg sync.WaitGroup
	for i := 1; i < min(len(s.expanders), len(batch)/(2*chunkSize)); i++ {
		wg.Go(func() { work(&s.expanders[i]) })
	}
	work(&s.expanders[0])
	wg.Wait()
	s.memo.Sealed = false
}

// merge records an expansion's evaluations, and pushes its new states.
func (s *search) merge(x *expansion) {
	s.SampledPower = s.SampledPower || x.sampledPower
	for i := range x.evaluated {
		s.record(&x.evaluated[i].Evaluation, x.evaluated[i].run)
	}
	for _, successor := range x.successors {
		asleep, isNew := s.visited.add(successor.key, successor.asleep)
		if !isNew {
			spareStates.Put(successor.state)
			continue
		}
		successor.asleep = asleep
		s.stack = append(s.stack, successor)
	}
}
