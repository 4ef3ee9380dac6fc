package settings

import (
	"cmp"
	"slices"
	"strings"
)

var allFaults = []string{"kill", "error", "lost-ack", "late", "lost-report", "zombie", "restart", "power"}

// Faults lists those that a subject of this kind can have on the named store.
func (k Kind) Faults(storeName string) []string {
	switch {
	case k == Committer:
		return slices.Clone(allFaults)
	case k == Program:
		return []string{"kill", "power"}
	case storeName == "local":
		return []string{"kill", "error", "lost-ack", "late", "power"}
	}
	return []string{"kill", "error", "lost-ack", "late"}
}

// normalFaults reads "none", "all", or names with commas between. It returns
// them in their usual order, and "all" only for every fault that there is.
func (k Kind) normalFaults(list, storeName string) (string, error) {
	possible := k.Faults(storeName)
	setting := "faults"
	if k == Function {
		setting += " on " + storeName
	}
	words, err := ChooseEach(setting, strings.Split(list, ","), append(k.Faults(storeName), "none", "all"))
	if err != nil {
		return "", err
	}
	chosen := slices.DeleteFunc(possible, func(name string) bool {
		return !slices.Contains(words, name) && !slices.Contains(words, "all")
	})
	if len(chosen) == len(allFaults) {
		return "all", nil
	}
	return cmp.Or(strings.Join(chosen, ","), "none"), nil
}

// FaultNames returns the faults of a normal Setup.
func (s Setup) FaultNames() []string {
	switch s.Faults {
	case "all":
		return slices.Clone(allFaults)
	case "none":
		return nil
	}
	return strings.Split(s.Faults, ",")
}
