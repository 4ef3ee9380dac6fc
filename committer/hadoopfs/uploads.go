package hadoopfs

// Uploader is a store with multipart uploads.
type Uploader interface {
	// StartUpload stores data for path, where no reader sees it yet.
	StartUpload(path string, data []byte) (id string, err error)
	// CompleteUpload makes the upload the object at path.
	CompleteUpload(path, id string) error
	// AbortUpload discards an upload that is not completed.
	AbortUpload(path, id string) error
	// ListUploads returns the path and id of each pending upload under prefix.
	ListUploads(prefix string) ([][2]string, error)
}

// Uploader returns the store's multipart uploads, if it has them.
func (f FS) Uploader() (Uploader, bool) {
	u, ok := f.base.(Uploader)
	return u, ok && f.Supports(Uploads)
}
