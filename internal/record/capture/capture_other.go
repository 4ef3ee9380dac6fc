//go:build !linux || !(amd64 || arm64)

package capture

import (
	"context"
	"errors"

	"github.com/commitcheck/commitcheck/internal/record/recording"
)

// Run fails: recording needs Linux.
func Run(context.Context, Job) (*recording.Recording, error) {
	return nil, errors.New("recording needs Linux, on amd64 or arm64; a recording saved there can be judged here with --open")
}
