package settings

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func FuzzFaults(f *testing.F) {
	for _, seed := range []string{"all", "none", " Kill, power", "kill,,late"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		for _, kind := range []Kind{Committer, Function, Program} {
			if normal, err := kind.Normal(Setup{Faults: list}); err == nil {
				if again, err := kind.Normal(normal); err != nil || again != normal {
					t.Errorf("%q reads as %q, and then as %q", list, normal.Faults, again.Faults)
				}
			}
		}
	})
}

func TestEveryKindRefusesTheSameBudgets(t *testing.T) {
	for _, kind := range []Kind{Committer, Function} {
		for budget, valid := range map[int]bool{-7: false, -2: false, -1: true, 0: true, 8: true, 9: false} {
			_, err := kind.Normal(Setup{Budget: budget})
			if valid != (err == nil) || !valid && !strings.HasPrefix(err.Error(), "budget: ") {
				t.Errorf("%s with budget %d: %v", kind, budget, err)
			}
		}
	}
}

func TestEachKindHasItsOwnDefaults(t *testing.T) {
	got := map[Kind]string{}
	for _, kind := range []Kind{Committer, Function, Program} {
		normal, _ := kind.Normal(Setup{})
		got[kind] = kind.Describe(normal)
	}
	want := map[Kind]string{
		Committer: "--tasks 2 --files 2 --attempts 2 --store hdfs --dest new --reader listing --faults kill",
		Function:  "store=local faults=kill,error,lost-ack,late,power budget=2",
		Program:   "--reader listing --faults kill",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
