// Package programs holds only tests: those that build the whole programs in
// examples and testdata/programs once, and check their results in every mode,
// their strategies and their message counts.
package programs
