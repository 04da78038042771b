//go:build !unix

package survey

func lowerPriority() {}
