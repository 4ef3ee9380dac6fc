//go:build amd64 || arm64

package capture

import (
	"encoding/binary"
	"slices"

	"github.com/commitcheck/commitcheck/internal/record/tracer"
)

// Asynchronous I/O changes files without a system call for each change. It runs
// as it would without us, and the recording says that changes may be missing.

const usedIOUring = "used io_uring on files"

// From linux/io_uring.h.
const (
	setupFlagsOffset = 8          // in struct io_uring_params
	setupPolled      = 1 << 1     // IORING_SETUP_SQPOLL: requests need no call at all
	setupUnmapped    = 1 << 14    // IORING_SETUP_NO_MMAP: requests lie where we cannot find them
	requestsOffset   = 0x10000000 // IORING_OFF_SQES
	requestSize      = 64
)

// harmlessRequests are the opcodes that change no file: NOP, READV, READ_FIXED,
// POLL_ADD, POLL_REMOVE, SENDMSG, RECVMSG, TIMEOUT, TIMEOUT_REMOVE, ACCEPT,
// ASYNC_CANCEL, LINK_TIMEOUT, CONNECT, CLOSE, STATX, READ, SEND, RECV and
// EPOLL_CTL. Node.js, for one, makes the last whatever its script does.
var harmlessRequests = []byte{0, 1, 4, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 19, 21, 22, 26, 27, 29}

func (w *watcher) ioUringSetup(c *tracer.Call) (tracer.Watch, error) {
	var flags [4]byte
	err := c.Read(c.Args[1]+setupFlagsOffset, flags[:])
	if err != nil || binary.NativeEndian.Uint32(flags[:])&(setupPolled|setupUnmapped) == 0 {
		return tracer.Watch{}, err
	}
	return tracer.Watch{Done: func(int64) { w.rec.Miss(usedIOUring) }}, nil
}

func (w *watcher) ioUringEnter(c *tracer.Call) (tracer.Watch, error) {
	submits := uint32(c.Args[1]) > 0
	if !submits || slices.Contains(w.rec.Unseen, usedIOUring) {
		return tracer.Watch{}, nil
	}
	regions, err := c.SharedMappings()
	for _, region := range regions {
		if region.Name != "anon_inode:[io_uring]" || region.Offset != requestsOffset {
			continue
		}
		requests := make([]byte, region.End-region.Start)
		if err := c.Read(region.Start, requests); err != nil {
			w.rec.Miss(usedIOUring)
		}
		for request := range slices.Chunk(requests, requestSize) {
			if !slices.Contains(harmlessRequests, request[0]) {
				w.rec.Miss(usedIOUring)
			}
		}
	}
	return tracer.Watch{}, err
}

func (w *watcher) ioSubmit(*tracer.Call) (tracer.Watch, error) {
	w.rec.Miss("used Linux AIO")
	return tracer.Watch{}, nil
}
