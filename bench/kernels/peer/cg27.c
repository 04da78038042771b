/* cg27 [-n N] [-iterations N] [-trials N]: PETSc's conjugate gradients with Jacobi's
 * preconditioner, on the 27-point matrix of bench/internal/input in the AIJ format.
 * A step is a solve. The natural norm costs no reduction beyond the method's two. */
#include "common.h"

#include <petscksp.h>

#define TRY(call) PetscCallAbort(MPI_COMM_WORLD, call)

static Mat assemble(long n) {
	Block d = block(n * n * n);
	Mat m;
	TRY(MatCreateAIJ(MPI_COMM_WORLD, d.len, d.len, PETSC_DETERMINE, PETSC_DETERMINE, 27, NULL, 27, NULL, &m));
	for (PetscInt row = d.lo; row < d.lo + d.len; row++) {
		PetscInt column[27], count = 0;
		PetscScalar value[27];
		long i = row / n / n, j = row / n % n, k = row % n;
		for (long a = i - (i > 0); a <= i + (i < n - 1); a++)
			for (long b = j - (j > 0); b <= j + (j < n - 1); b++)
				for (long c = k - (k > 0); c <= k + (k < n - 1); c++, count++) {
					column[count] = (a * n + b) * n + c;
					value[count] = column[count] == row ? 26 + uniform(row) : -1;
				}
		TRY(MatSetValues(m, 1, &row, count, column, value, INSERT_VALUES));
	}
	TRY(MatAssemblyBegin(m, MAT_FINAL_ASSEMBLY));
	TRY(MatAssemblyEnd(m, MAT_FINAL_ASSEMBLY));
	return m;
}

/* The root of r . (r / diagonal). */
static double natural_norm(PC jacobi, Vec r) {
	Vec z;
	PetscScalar product;
	TRY(VecDuplicate(r, &z));
	TRY(PCApply(jacobi, r, z));
	TRY(VecDot(r, z, &product));
	TRY(VecDestroy(&z));
	return sqrt(product);
}

int main(int argc, char **argv) {
	start(&argc, &argv);
	long n = number(argc, argv, "-n", 100), iterations = number(argc, argv, "-iterations", 30);
	long trials = number(argc, argv, "-trials", 3);
	require(27.0 * n * n * n <= INT32_MAX, "the number of entries must fit in 32 bits");
	TRY(PetscInitializeNoArguments());

	Mat a = assemble(n);
	Vec x, b, r;
	TRY(MatCreateVecs(a, &x, &b));
	TRY(VecSet(x, 1));
	TRY(MatMult(a, x, b));

	KSP solver;
	PC jacobi;
	TRY(KSPCreate(MPI_COMM_WORLD, &solver));
	TRY(KSPSetOperators(solver, a, a));
	TRY(KSPSetType(solver, KSPCG));
	TRY(KSPGetPC(solver, &jacobi));
	TRY(PCSetType(jacobi, PCJACOBI));
	TRY(KSPSetNormType(solver, KSP_NORM_NATURAL));
	TRY(KSPSetTolerances(solver, 0, 0, PETSC_DEFAULT, iterations));
	TRY(KSPSetUp(solver));

	double best = 1e30;
	for (long trial = 0; trial < trials; trial++) {
		double t0 = tick();
		TRY(KSPSolve(solver, b, x));
		best = min(best, tock(t0));
	}

	/* CheckResidual of bench/internal/input. */
	PetscInt made;
	PetscReal last;
	TRY(KSPGetIterationNumber(solver, &made));
	TRY(KSPGetResidualNorm(solver, &last));
	TRY(VecDuplicate(b, &r));
	TRY(MatResidual(a, b, x, r));
	double first = natural_norm(jacobi, b), updated = last / first, recomputed = natural_norm(jacobi, r) / first;
	double want = n == 100 && iterations == 30 ? 8.78961156778e-4 : updated;
	require(made == iterations, "the solver stopped early");
	require(recomputed < 1 && fabs(updated - want) <= 1e-11 && fabs(recomputed - want) <= 1e-11, "wrong residual");
	TRY(PetscFinalize());
	return finish(best);
}
