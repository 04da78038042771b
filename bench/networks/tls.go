package main

import (
	"slices"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
	"github.com/commopt/commopt/internal/testtools/testnet"
)

func measureTLS(r *rig.Rig) (err error) {
	var s scope
	defer s.end(&err)
	hosts := testnet.New(&s, 2).Hosts
	compare := func(w row, ranks int) error {
		job := across(r, hosts, ranks, 7000)
		return w.compare(r, w.title, job, slices.Concat(rig.Command{"COMMOPT_NO_TLS=1"}, job))
	}
	table.Header("two hosts", "TLS", "-no-tls", "ratio (range)")
	for _, w := range rows {
		if err := compare(w, 2); err != nil {
			return err
		}
	}
	return compare(emptyJob, emptyJobRanks)
}
