package record

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The test binary plays the programs that a shell cannot: "$SELF" play NAME ARGS...
func init() {
	if len(os.Args) > 2 && os.Args[1] == "play" {
		play(os.Args[2], os.Args[3:])
		os.Exit(0)
	}
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	exitOn(err)
	return value
}

func play(name string, args []string) {
	switch name {
	case "tmpfile":
		fd := must(unix.Open("out", unix.O_TMPFILE|unix.O_WRONLY, 0o644))
		must(unix.Write(fd, []byte("whole")))
		exitOn(unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", fd), unix.AT_FDCWD, "out/b", unix.AT_SYMLINK_FOLLOW))
	case "exchange":
		exitOn(unix.Renameat2(unix.AT_FDCWD, "next", unix.AT_FDCWD, "out", unix.RENAME_EXCHANGE))
	case "rename": // unlike mv, it does not fall back to a copy
		exitOn(os.Rename(args[0], args[1]))
	case "mmap":
		copy(mapFile("out/a", 3), "new")
	case "mmap-rename":
		memory := mapFile("out/_b", 3)
		copy(memory, "new")
		exitOn(unix.Munmap(memory))
		exitOn(os.Rename("out/_b", "out/b"))
	case "mmap-outside", "mmap-outside-late":
		memory := mapFile("b", 3)
		copy(memory, "new")
		exitOn(unix.Msync(memory, unix.MS_SYNC))
		if name == "mmap-outside-late" {
			copy(memory, "NEW")
		}
		exitOn(os.Rename("b", "out/b"))
	case "mmap-pages": // syncs the pages at the given offsets
		memory := mapFile("b", 8192)
		copy(memory[4095:], "new")
		for _, arg := range args {
			exitOn(unix.Msync(memory[must(strconv.Atoi(arg)):][:4096], unix.MS_SYNC))
		}
		exitOn(os.Rename("b", "out/b"))
	case "serve-fuse":
		serveFUSE(args[0])
	case "lock":
		exitOn(lock(args[0], must(unix.Open(args[1], unix.O_RDWR, 0))))
	case "dial":
		connection := must(net.Dial(args[0], args[1]))
		must(connection.Read(make([]byte, 1)))
	case "serve-self":
		listener := must(net.Listen("tcp", must(os.Hostname())+":0"))
		must(net.Dial("tcp", listener.Addr().String()))
	case "io_uring":
		submitToRing(byte(must(strconv.Atoi(args[0]))))
	case "random":
		changeAtRandom(uint64(must(strconv.Atoi(args[0]))))
	case "exit-while-writing":
		exitWhileWriting()
	case "GiB":
		exitOn(writeGiB("out"))
	case "record":
		o := Options{Dir: "out", Command: shell(args[0]), Cleanup: args[1], Stdout: os.Stdout, Stderr: os.Stderr, Network: len(args) > 2}
		must(Run(context.Background(), o))
	default:
		exitOn(errors.New("no such program"))
	}
}

func mapFile(name string, size int) []byte {
	fd := must(unix.Open(name, unix.O_RDWR|unix.O_CREAT, 0o666))
	exitOn(unix.Ftruncate(fd, int64(size)))
	return must(unix.Mmap(fd, 0, size, unix.PROT_WRITE, unix.MAP_SHARED))
}

// serveFUSE mounts a file system that refuses every request, and creates a file in it.
func serveFUSE(dir string) {
	device := must(unix.Open("/dev/fuse", unix.O_RDWR, 0))
	exitOn(unix.Mount("test", dir, "fuse", 0, fmt.Sprintf("fd=%d,rootmode=40000,user_id=0,group_id=0", device)))
	go func() {
		const initOpcode, headerSize = 26, 16
		request := make([]byte, 1<<17)
		for {
			must(unix.Read(device, request))
			reply := make([]byte, headerSize)
			copy(reply[8:], request[8:16])
			if binary.NativeEndian.Uint32(request[4:]) == initOpcode {
				reply = append(reply, make([]byte, 24)...)
				reply[headerSize] = 7    // the protocol's major version
				reply[headerSize+4] = 22 // and its minor one
			} else {
				binary.NativeEndian.PutUint32(reply[4:], uint32(1<<32-unix.EROFS))
			}
			binary.NativeEndian.PutUint32(reply, uint32(len(reply)))
			must(unix.Write(device, reply))
		}
	}()
	if _, err := unix.Open(dir+"/sub/f", unix.O_CREAT|unix.O_WRONLY, 0o666); !errors.Is(err, unix.EROFS) {
		exitOn(fmt.Errorf("the server did not answer: %w", err))
	}
}

// lock takes an exclusive lock without waiting.
func lock(kind string, fd int) error {
	if kind == "flock" {
		return unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB)
	}
	command := map[string]int{"posix": unix.F_SETLK, "ofd": unix.F_OFD_SETLK}[kind]
	return unix.FcntlFlock(uintptr(fd), command, &unix.Flock_t{Type: unix.F_WRLCK})
}

// submitToRing submits one io_uring request that names no valid file.
func submitToRing(opcode byte) {
	const tailOffsetAt, requestsOffset = 44, 0x10000000
	var params [120]byte
	ring, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&params)), 0)
	if errno != 0 {
		exitOn(errno)
	}
	queue := must(unix.Mmap(int(ring), 0, 4096, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED))
	request := must(unix.Mmap(int(ring), requestsOffset, 64, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED))
	copy(request, []byte{opcode, 0, 0, 0, 0xff, 0xff, 0xff, 0xff})
	queue[binary.NativeEndian.Uint32(params[tailOffsetAt:])] = 1
	if _, _, errno := unix.Syscall6(unix.SYS_IO_URING_ENTER, ring, 1, 0, 0, 0, 0); errno != 0 {
		exitOn(errno)
	}
}

func exitWhileWriting() {
	data := make([]byte, 64<<10)
	for n := range 4 {
		go func() {
			for i := 0; ; i++ {
				name := fmt.Sprint("out/_", n)
				exitOn(os.WriteFile(name, data, 0o666))
				exitOn(os.Rename(name, fmt.Sprint("out/_", n, "-", i%3)))
			}
		}()
	}
	time.Sleep(20 * time.Millisecond)
}

// changeAtRandom has several threads make every kind of change to a few names,
// inside the directory and outside. Many of the calls fail.
func changeAtRandom(seed uint64) {
	var threads sync.WaitGroup
	for thread := range uint64(4) {
		threads.Go(func() {
			random := rand.New(rand.NewPCG(seed, thread))
			name := func() string {
				path := []string{"out", "out", "far"}[random.IntN(3)]
				for range 1 + random.IntN(2) {
					path += "/" + string(rune('a'+random.IntN(4)))
				}
				return path
			}
			for range 150 {
				switch random.IntN(9) {
				case 0:
					_ = unix.Mkdir(name(), 0o777)
				case 1:
					_ = os.Remove(name())
				case 2:
					_ = unix.Rename(name(), name())
				case 3:
					_ = unix.Renameat2(unix.AT_FDCWD, name(), unix.AT_FDCWD, name(), unix.RENAME_EXCHANGE)
				case 4:
					_ = unix.Link(name(), name())
				case 5:
					_ = unix.Truncate(name(), random.Int64N(20))
				default:
					editAtRandom(random, name())
				}
			}
		})
	}
	threads.Wait()
}

func editAtRandom(random *rand.Rand, name string) {
	flags := uint64(unix.O_RDWR | unix.O_CREAT | []int{0, unix.O_APPEND, unix.O_TRUNC}[random.IntN(3)])
	fd, err := unix.Openat2(unix.AT_FDCWD, name, &unix.OpenHow{Flags: flags, Mode: 0o666})
	if err != nil {
		return
	}
	defer unix.Close(fd)
	source := must(unix.Open("source", unix.O_RDONLY, 0))
	defer unix.Close(source)
	for range 3 {
		data := []byte(fmt.Sprint(random.Uint32()))
		offset := random.Int64N(20)
		switch random.IntN(9) {
		case 0:
			_, _ = unix.Write(fd, data)
		case 1:
			_, _ = unix.Pwrite(fd, data, offset)
		case 2:
			_, _ = unix.Writev(fd, [][]byte{data[:1], data})
		case 3:
			_, _ = unix.Pwritev(fd, [][]byte{data, data[:1]}, offset)
		case 4:
			_, _ = unix.Pwritev2(fd, [][]byte{data}, offset-1, unix.RWF_APPEND*random.IntN(2))
		case 5:
			_, _ = unix.Sendfile(fd, source, nil, 5)
		case 6:
			_, _ = unix.CopyFileRange(source, nil, fd, &offset, 5, 0)
		case 7:
			_ = unix.Fallocate(fd, []uint32{0, unix.FALLOC_FL_PUNCH_HOLE | unix.FALLOC_FL_KEEP_SIZE, unix.FALLOC_FL_ZERO_RANGE}[random.IntN(3)], offset, 4)
		case 8:
			_ = unix.Ftruncate(fd, offset)
		}
	}
}
