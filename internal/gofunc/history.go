package gofunc

import (
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"
)

// History is properties.WriterHistory, which documents the fields.
type History struct {
	Acknowledged []string
	Returned     bool
	Err          error
}

// histories has a History for each writer. States share it, so it never changes.
// The nil value is that of writers that have done nothing yet.
type histories struct {
	of [maxWriters]History
	// id does not depend on the order of events of different writers.
	id [2]uint64
}

// with returns a copy in which change has been made to one writer's history. The
// event identifies that change.
func (h *histories) with(writer int, event string, change func(*History)) *histories {
	next := new(histories)
	if h != nil {
		*next = *h
	}
	own := &next.of[writer]
	hash := xxh3.HashString128Seed(strconv.Itoa(len(own.Acknowledged))+" "+event, uint64(writer))
	next.id[0] += hash.Hi
	next.id[1] += hash.Lo
	change(own)
	return next
}

func (h *histories) withAck(writer int, operation string) *histories {
	return h.with(writer, sigAck+operation, func(own *History) {
		own.Acknowledged = append(slices.Clip(own.Acknowledged), operation)
	})
}

// withReturn records that a writer has returned err, which errID identifies.
func (h *histories) withReturn(writer int, err error, errID string) *histories {
	return h.with(writer, "return "+errID, func(own *History) {
		own.Returned = true
		own.Err = err
	})
}

func (h *histories) identity() [2]uint64 {
	if h == nil {
		return [2]uint64{}
	}
	return h.id
}

// list returns the histories of the first n writers, for a caller that may change them.
func (h *histories) list(n int) []History {
	list := make([]History, n)
	if h == nil {
		return list
	}
	for i := range list {
		list[i] = h.of[i]
		list[i].Acknowledged = slices.Clone(list[i].Acknowledged)
	}
	return list
}
