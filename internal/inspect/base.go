package inspect

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/inspect/listing"
)

// urlRoot matches a scheme and any authority. A drive letter is no scheme.
var urlRoot = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+:(//[^/]*|/)`)

// chooseShell works out which store a listing is of, and what its paths leave out.
// The sample is a path from the listing to look for on this machine.
func chooseShell(l *listing.Listing, base, sample string) (shell, error) {
	first := l.Entries[0].Path
	root := urlRoot.FindString(base)
	switch {
	case l.Form == listing.Directory:
		return shell{tool: posix}, nil
	case root == "s3://", root == "gs://", base == root && strings.HasSuffix(base, "://") && !path.IsAbs(first):
		return shell{}, fmt.Errorf("--base %q names no bucket or host", base)
	case l.Form == listing.S3 && base == "":
		return shell{tool: awsS3, variable: `"s3://${BUCKET:?}/"`, note: "The listing does not name its bucket: set BUCKET, or give --base s3://BUCKET."}, nil
	case l.Form == listing.S3 && root != "":
		return shellFromRoot(l, base, "/")
	case l.Form == listing.S3 && !path.IsAbs(base):
		return shell{}, fmt.Errorf("--base %q names no bucket; give s3://BUCKET, or the absolute path where it is mounted", base)
	case l.Form == listing.S3:
		return shellFromBase(l, base)
	case urlRoot.MatchString(first):
		return shell{tool: toolFor(l, first)}, nil
	case !path.IsAbs(first) && (l.Form == listing.HDFS || l.FromHadoop) && root != "" && base == root && !strings.HasSuffix(root, "/"):
		return shell{}, fmt.Errorf("the listing's paths start in a home directory, like %q; give --base %q", first, root+"/user/NAME")
	case !path.IsAbs(first):
		return shellFromBase(l, base)
	case base != "":
		return shellFromRoot(l, base, "")
	case l.Form == listing.HDFS || l.FromHadoop:
		return shell{tool: hdfsDFS}, nil
	}
	// Bare absolute paths come from find, which prints its argument first, or from hdfs dfs -ls -C, which does not.
	if _, err := os.Lstat(sample); err == nil {
		return shell{tool: posix}, nil
	}
	if l.Root != "" {
		return shell{tool: posix, note: "The listing's paths are not on this machine: run the commands where it was taken, or give --base hdfs://NAMENODE."}, nil
	}
	return shell{
		tool: hdfsDFS, variable: `"${FILESYSTEM:?}"`,
		note: "The listing does not name its file system: set FILESYSTEM to hdfs://NAMENODE, or give that as --base. For local commands, give --base /.",
	}, nil
}

// toolFor chooses the commands for a listing that lies at where.
func toolFor(l *listing.Listing, where string) tool {
	switch {
	case l.Form == listing.HDFS || l.FromHadoop:
		return hdfsDFS
	case strings.HasPrefix(where, "s3://"):
		return awsS3
	case strings.HasPrefix(where, "gs://"):
		return gsutil
	case urlRoot.MatchString(where):
		return hdfsDFS
	}
	return posix
}

// shellFromRoot is for paths that start at the root of their store, and need only
// separator after its name. Any path in base is already in them.
func shellFromRoot(l *listing.Listing, base, separator string) (shell, error) {
	root := urlRoot.FindString(base)
	if strings.HasSuffix(root, ":/") {
		root = strings.TrimSuffix(root, "/")
	}
	within := strings.Trim(base[len(root):], "/")
	if !slices.ContainsFunc(l.Entries, func(e listing.Entry) bool { return strings.HasPrefix(strings.TrimPrefix(e.Path, "/"), within) }) {
		return shell{}, fmt.Errorf("--base %q does not fit the listing, whose paths start at the root, like %q; give --base %q", base, l.Entries[0].Path, root+"/")
	}
	return shell{tool: toolFor(l, base), base: root + separator}, nil
}

// shellFromBase is for paths that start in the directory base.
func shellFromBase(l *listing.Listing, base string) (shell, error) {
	sh := shell{tool: toolFor(l, base)}
	if base == "" {
		if sh.tool == posix {
			sh.note = "The listing's paths are relative: run the commands where they start from, or give --base DIR."
		}
		return sh, nil
	}
	if dir, meant := strings.CutSuffix(base, "/."); meant {
		sh.base = dir + "/"
		return sh, nil
	}
	sh.base = strings.TrimSuffix(base, "/") + "/"
	common := commonPrefix(l.Entries)
	for i := len(urlRoot.FindString(sh.base)); i < len(sh.base); i++ {
		if (i == 0 || sh.base[i-1] == '/') && strings.HasPrefix(common, sh.base[i:]) {
			return shell{}, fmt.Errorf("--base %q ends with %q, and the listing's paths start with it; give --base %q, or %q if it really comes twice",
				base, sh.base[i:], cmp.Or(sh.base[:i], "."), sh.base+".")
		}
	}
	return sh, nil
}
