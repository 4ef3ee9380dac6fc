//go:build amd64 || arm64

package capture

import "golang.org/x/sys/unix"

// inode identifies a real file.
type inode struct{ device, number uint64 }

// fileInfo describes a real file. Its zero value says that there is none.
type fileInfo struct {
	inode
	kind  uint16 // one of the S_IFMT values
	links uint32
	size  int64
	mount uint64 // 0 before Linux 5.8
}

func statx(path string, flags int) (fileInfo, error) {
	const wanted = unix.STATX_TYPE | unix.STATX_INO | unix.STATX_NLINK | unix.STATX_SIZE | unix.STATX_MNT_ID
	var st unix.Statx_t
	// What the kernel has cached covers the job's own changes, and needs no answer from a server.
	if err := unix.Statx(unix.AT_FDCWD, path, flags|unix.AT_STATX_DONT_SYNC, wanted, &st); err != nil {
		return fileInfo{}, err
	}
	return fileInfo{
		inode: inode{unix.Mkdev(st.Dev_major, st.Dev_minor), st.Ino},
		kind:  st.Mode & unix.S_IFMT, links: st.Nlink, size: int64(st.Size), mount: st.Mnt_id,
	}, nil
}

func stat(path string) (fileInfo, error) { return statx(path, 0) }

func lstat(path string) fileInfo {
	info, _ := statx(path, unix.AT_SYMLINK_NOFOLLOW)
	return info
}

func (f fileInfo) exists() bool    { return f.kind != 0 }
func (f fileInfo) isDir() bool     { return f.kind == unix.S_IFDIR }
func (f fileInfo) isRegular() bool { return f.kind == unix.S_IFREG }

// holdsData is false for pipes, sockets and devices, which are not recorded.
func (f fileInfo) holdsData() bool { return f.isRegular() || f.isDir() || f.kind == unix.S_IFLNK }

// sameFileSystem also compares mounts, because overlayfs and Btrfs give the
// files of one file system several device numbers.
func (f fileInfo) sameFileSystem(other fileInfo) bool {
	return f.device == other.device || f.mount != 0 && f.mount == other.mount
}
