// Package tracer runs a program and shows its caller chosen system calls, before
// and after the kernel performs them.
//
// A seccomp filter picks the calls, and ptrace stops the thread that makes one.
// The kernel performs every call in the program's own context, so locks,
// credentials, limits and errors are what they are without us. The alternatives
// fall short of that. A FUSE mount is a second file system, with its own locks,
// that nothing can be renamed into. Seccomp's user notification gives no call's
// result, so the supervisor must imitate the call, and a signal makes any call
// that waits for it fail with EINTR.
package tracer
