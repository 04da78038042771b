//go:build !linux

package memory

func readPools() []pool { return nil }

func resident() int64 { return 0 }

func whyUnmappable(int) string { return "" }
