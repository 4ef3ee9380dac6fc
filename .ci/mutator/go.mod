module github.com/commitcheck/commitcheck/ci/mutator

go 1.26.0
