//go:build !linux

package testnet

// Do is never reached, since New makes no hosts here.
func (h *Host) Do(func()) { h.t.Fatal("network namespaces take Linux") }
