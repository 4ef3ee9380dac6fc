package model

// Verdict is what a search can say of a guarantee, within its bounds.
type Verdict string

// The verdicts.
const (
	// Holds means that the states that the guarantee speaks of were reached, and
	// that none broke it. It is a proof only if the [Coverage] is [Exhaustive].
	Holds Verdict = "holds"
	// Broken comes with a counterexample.
	Broken Verdict = "broken"
	// Unknown means that the search was random or hit a limit, or that the code
	// under test is not deterministic.
	Unknown Verdict = "unknown"
	// NotApplicable means that the settings never put the guarantee to the test.
	NotApplicable Verdict = "n/a"
)

// Coverage says how much of a subject's behaviour its verdicts rest on.
type Coverage string

// The coverages, highest first.
const (
	// Exhaustive is every interleaving and fault within the bounds.
	Exhaustive Coverage = "exhaustive"
	// Systematic is each planned fault and race, on a program that cannot be replayed exactly.
	Systematic Coverage = "systematic"
	// Recorded is every crash state of one run.
	Recorded Coverage = "recorded"
	// Sampled is some runs: random ones, or those of a search that could not finish.
	Sampled Coverage = "sampled"
)
