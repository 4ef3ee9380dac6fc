package faultfs

import (
	"os"
	"syscall"

	"github.com/commitcheck/commitcheck/internal/store"
)

func (o *file) writable() bool { return int(o.flag)&(os.O_WRONLY|os.O_RDWR) != 0 }
func (o *file) appends() bool  { return int(o.flag)&os.O_APPEND != 0 }

func (o *file) Write(p []byte) (int, error) { return o.WriteString(string(p)) }

func (o *file) WriteString(data string) (int, error) {
	offset, err := o.begin("write")
	if err != nil {
		return 0, err
	}
	n, end, errno := o.write(data, offset)
	o.seekTo(end)
	return n, pathError("write", o.name, errno)
}

func (o *file) WriteAt(p []byte, offset int64) (int, error) {
	switch _, err := o.begin("write"); {
	case err != nil:
		return 0, err
	case offset < 0 || o.appends():
		return 0, pathError("write", o.name, syscall.EINVAL)
	case o.fs.profile != store.Local:
		return 0, pathError("write", o.name, syscall.ENOTSUP)
	case len(p) == 0:
		return 0, nil
	}
	n, _, errno := o.write(string(p), offset)
	return n, pathError("write", o.name, errno)
}

// write returns how much it wrote and the offset after that. It sends data in
// two halves, so that a crash can tear it.
func (o *file) write(data string, offset int64) (n int, end int64, err syscall.Errno) {
	if !o.writable() {
		return 0, offset, syscall.EBADF
	}
	if o.object != nil {
		return o.buffer(data, offset)
	}
	flags := store.Part
	if o.appends() {
		flags |= store.Append
	}
	for _, half := range [...]string{data[:len(data)/2], data[len(data)/2:]} {
		if half == "" {
			continue
		}
		r := o.step(&store.Op{Verb: store.Write, Flags: flags, Offset: offset, Data: half})
		if r.Err != 0 {
			return n, offset, r.Err
		}
		flags |= store.Midway
		n += len(half)
		offset += int64(len(half))
		if o.appends() {
			offset = r.Size
		}
	}
	if n > 0 && int(o.flag)&os.O_SYNC != 0 && o.fs.profile == store.Local {
		err = o.step(&store.Op{Verb: store.Sync, Flags: store.Part}).Err
	}
	return n, offset, err
}

// buffer adds to an object, which is a stream.
func (o *file) buffer(data string, offset int64) (n int, end int64, err syscall.Errno) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch size := len(o.object.written); {
	case offset != int64(size):
		return 0, offset, syscall.ENOTSUP
	case len(data) > store.MaxFileSize-size:
		return 0, offset, syscall.EFBIG
	}
	o.object.written = append(o.object.written, data...)
	return len(data), int64(len(o.object.written)), 0
}

func (o *file) Truncate(size int64) error {
	switch _, err := o.begin("truncate"); {
	case err != nil:
		return err
	case !o.writable():
		return pathError("truncate", o.name, syscall.EINVAL)
	case o.object != nil:
		return pathError("truncate", o.name, syscall.ENOTSUP)
	}
	return pathError("truncate", o.name, o.step(&store.Op{Verb: store.Truncate, Offset: size}).Err)
}
