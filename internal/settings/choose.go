package settings

import (
	"fmt"
	"slices"
	"strings"
)

// Error is a bad value for one setting.
type Error struct{ Setting, Problem string }

func (e *Error) Error() string { return e.Setting + ": " + e.Problem }

// Choose returns the choice that value names, in any letter case.
func Choose(setting, value string, choices []string) (string, error) {
	if word := strings.ToLower(strings.TrimSpace(value)); slices.Contains(choices, word) {
		return word, nil
	}
	return "", &Error{setting, fmt.Sprintf("unknown value %q; choose from %s", value, strings.Join(choices, ", "))}
}

// ChooseEach returns the choices that the words name.
func ChooseEach[T ~string](setting string, words []string, choices []T) (chosen []T, err error) {
	for _, word := range words {
		choice, err := Choose(setting, word, Names(choices))
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, T(choice))
	}
	return chosen, nil
}

// Names returns values of a string type as plain strings.
func Names[T ~string](values []T) []string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = string(v)
	}
	return names
}
