// Package clustertest holds the tests of jobs under real launchers: commopt's
// own, with and without ssh, Open MPI, MPICH and Slurm. Hosts are network
// namespaces, and the tests start and stop their own daemons there.
//
// They need root on Linux, and COMMOPT_TEST_LONG=1. .ci/clusters runs them.
package clustertest
