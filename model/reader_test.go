package model_test

import (
	"testing"

	"github.com/commitcheck/commitcheck/model"
)

func TestReadersSee(t *testing.T) {
	for rel, hidden := range map[string]bool{
		"part-0.parquet":                     false,
		"day=1/part_0.parquet":               false,
		"_day=1/part-0.parquet":              false,
		"a=1/_day=1/part-0.parquet":          false,
		"part-0._COPYING_.parquet":           false,
		"_SUCCESS":                           true,
		"_metadata":                          true,
		"_common_metadata":                   true,
		".new.parquet":                       true,
		".day=1/part-0.parquet":              true,
		"_day=1/_part-0.parquet":             true,
		"_temporary/0/_day=1/part-0.parquet": true,
		"day=1/part-0.parquet._COPYING_":     true,
	} {
		if got := model.Hides(rel); got != hidden {
			t.Errorf("Hides(%q) = %v", rel, got)
		}
		for _, r := range []model.Reader{model.Listing, model.Marker, model.Glob} {
			if got := r.Sees(rel, false); got != (!hidden && r != model.Glob) {
				t.Errorf("%s: Sees(%q, false) = %v", r, rel, got)
			}
			if got, want := r.Sees(rel, true), !hidden || r == model.Glob; got != want {
				t.Errorf("%s: Sees(%q, true) = %v", r, rel, got)
			}
		}
	}
}

func TestOnlyTheMarkerReaderWaits(t *testing.T) {
	for r, waits := range map[model.Reader]bool{model.Listing: false, model.Marker: true, model.Glob: false} {
		if got := r.Waits(false); got != waits {
			t.Errorf("%s: Waits(false) = %v", r, got)
		}
		if r.Waits(true) {
			t.Errorf("%s waits though the marker exists", r)
		}
	}
}
