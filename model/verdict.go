package model

// Verdict is what a search can say of a guarantee, within its bounds.
type Verdict string

// The verdicts.
const (
	// Holds means that a complete search reached the states that the guarantee
	// speaks of, and that none broke it.
	Holds Verdict = "holds"
	// Broken comes with a counterexample.
	Broken Verdict = "broken"
	// Unknown means that the search was random or hit a limit, or that the code
	// under test is not deterministic.
	Unknown Verdict = "unknown"
	// NotApplicable means that the settings never put the guarantee to the test.
	NotApplicable Verdict = "n/a"
)
