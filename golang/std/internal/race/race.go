// Package race tells Go's packages and their tests that there is no race detector.
package race

const Enabled = false
