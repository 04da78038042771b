// Package interconnect has only tests: of whole jobs across hosts, and over
// each MPI. They need root and the real things, and run with COMMOPT_TEST_LONG=1.
package interconnect
