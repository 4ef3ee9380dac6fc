package publisher

import (
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// files parses "path:content path:content".
func files(list string) Files[string] {
	all := Files[string]{}
	for _, file := range strings.Fields(list) {
		rel, content, _ := strings.Cut(file, ":")
		all[rel] = content
	}
	return all
}

func equal(a, b string) bool { return a == b }

func TestClass(t *testing.T) {
	for _, c := range []struct {
		reader          model.Reader
		old, new, state string
		class           model.Class
		published       bool
	}{
		{model.Listing, "a:1", "a:1 b:2", "a:1 _t/b:2", model.Old, false},
		{model.Listing, "a:1", "a:1 b:2", "a:1 b:2 .crc", model.New, true},
		{model.Listing, "a:1", "a:1 b:2", "a:1 b:", model.Partial, false},
		{model.Listing, "a:1", "a:1 b:2", "b:2", model.Partial, false},
		{model.Listing, "a:1", "a:1 b:2", "a:1 b:2 c:2", model.Partial, false},
		{model.Listing, "", "_day=1/a:1 _day=1/b:2", "_day=1/a:1", model.Partial, false},
		{model.Listing, "a:1 b:2", "", "", model.New, true},
		{model.Listing, "a:1 b:2", "", "b:2", model.Partial, false},
		{model.Listing, "a:1", "a:1", "a:1", model.Old, true},
		{model.Glob, "", "a.pq:1", ".new.pq:1", model.Partial, false},
		{model.Glob, "", "a.pq:1", "_t/a.pq:1", model.Partial, false},
		{model.Glob, "", "a.pq:1 .a.crc", "a.pq.tmp:1 .a.crc", model.Old, false},
		{model.Glob, "", "a:1", "a:1 _SUCCESS", model.New, true},
		{model.Marker, "a:1 _SUCCESS", "b:2 _SUCCESS", "b:", model.Old, false},
		{model.Marker, "a:1 _SUCCESS", "b:2 _SUCCESS", "b:2", model.Old, false},
		{model.Marker, "a:1 _SUCCESS", "b:2 _SUCCESS", "b: _SUCCESS", model.Partial, false},
		{model.Marker, "a:1 _SUCCESS", "b:2 _SUCCESS", "b:2 _SUCCESS", model.New, true},
		{model.Marker, "", "b:2", "b:2", model.Old, true},
	} {
		v := New(c.reader, equal, files(c.old), Outcome[string]{1, files(c.new)}).View(files(c.state))
		if v.Class() != c.class || v.Includes(1) != c.published {
			t.Errorf("%+v: got %s, published %t", c, v.Class(), v.Includes(1))
		}
	}
}

func TestALostUpdateIsNewButLacksAWriter(t *testing.T) {
	o := New(model.Listing, equal, files("n:0"),
		Outcome[string]{0b01, files("n:a")}, Outcome[string]{0b10, files("n:b")},
		Outcome[string]{0b11, files("n:ab")}, Outcome[string]{0b11, files("n:ba")})
	lost := o.View(files("n:b"))
	if lost.Class() != model.New || !lost.Includes(0b10) || lost.Includes(0b01) || lost.Includes(0b11) {
		t.Error("the second writer's output alone is misjudged")
	}
	if both := o.View(files("n:ba")); !both.Includes(0b01) || !both.Includes(0b11) {
		t.Error("a serial order of both writers is misjudged")
	}
}

func TestCountsAgreeWithComparingWholeTrees(t *testing.T) {
	paths := rapid.SampledFrom([]string{"a", "b", "_t/a"})
	contents := rapid.SampledFrom([]string{"1", "2"})
	visible := func(all Files[string]) Files[string] {
		all = maps.Clone(all)
		delete(all, "_t/a")
		return all
	}
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.MapOf(paths, contents).Draw(t, "before")
		after := rapid.MapOf(paths, contents).Draw(t, "after")
		v := New(model.Listing, equal, before, Outcome[string]{1, after}).View(nil)
		state := Files[string]{}
		for range 20 {
			rel := paths.Draw(t, "path")
			if content, ok := state[rel]; ok {
				v.Add(rel, content, -1)
				delete(state, rel)
			} else {
				state[rel] = contents.Draw(t, "content")
				v.Add(rel, state[rel], 1)
			}
			isOld := maps.Equal(visible(state), visible(before))
			isNew := maps.Equal(visible(state), visible(after))
			if (v.Class() == model.Old) != isOld || v.Includes(1) != isNew || (v.Cleaned() == model.Old) != maps.Equal(state, before) {
				t.Fatalf("%v: %s, published %t, cleaned %s", state, v.Class(), v.Includes(1), v.Cleaned())
			}
		}
	})
}

func TestEvaluate(t *testing.T) {
	o := New(model.Marker, equal, files("a:1 _SUCCESS"), Outcome[string]{1, files("b:2 _SUCCESS")})
	for _, c := range []struct {
		state, cleaned string
		succeeded      Writers
		tested, broken sim.PropertySet
	}{
		{"a:1 _SUCCESS", "", 0, AllOrNothing, 0},
		{"b: _SUCCESS", "", 0, AllOrNothing, AllOrNothing},
		{"b:2 _SUCCESS", "", 1, AllOrNothing | Durable, 0},
		{"b:2", "", 1, AllOrNothing | Durable, Durable},
		{"a:1 _SUCCESS", "", 1, AllOrNothing | Durable, Durable},
		{"b:", "a:1 _SUCCESS", 0, AllOrNothing | Cleanable, 0},
		{"b:", "b:2", 0, AllOrNothing | Cleanable, 0},
		{"b:", "b:", 0, AllOrNothing | Cleanable, Cleanable},
		{"b:", "a:1 _SUCCESS _t/b:", 0, AllOrNothing | Cleanable, Cleanable},
	} {
		s := o.View(files(c.state)).State(c.succeeded)
		s.PowerLost = true
		if c.cleaned != "" {
			s.Cleaned = o.View(files(c.cleaned)).Cleaned()
		}
		if tested, broken := s.Evaluate(); tested != c.tested || broken != c.broken {
			t.Errorf("%+v: tested %b, broken %b", c, tested, broken)
		}
	}
}
