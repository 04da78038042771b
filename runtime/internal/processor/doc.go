// Package processor owns how a polling rank shares the host's cores with other
// processes.
package processor
