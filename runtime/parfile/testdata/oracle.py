"""NumPy's and SciPy's side of numpy_test.go: oracle.py make|check FOLDER."""
import glob
import gzip
import itertools
import os
import sys

import numpy as np
import scipy.io
import scipy.sparse

TYPES = "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()
SHAPES = [(23,), (5, 7), (3, 4, 5), (0, 3)]
SYMMETRIES = {
    "general": lambda a: a[:, :-2],
    "symmetric": lambda a: a + a.T,
    "skew-symmetric": lambda a: a - a.T,
    "hermitian": lambda a: a + a.conj().T,
}
MASS = "größe 'µ' 質"
# These are in another order, case and type than the struct's, and some are not in it.
PARTICLE = [("name", "U3"), (("a title", MASS), "f4"), ("tag", [("id", "u1"), ("kind", "i8")]), ("alive", "?"),
            ("seen", "M8[ns]"), ("ends", [("z", "c16")], (2,)), ("Pos", "f8", (3,))]
COPIED = [("Alive", "?"), ("Pos", "f8", (3,)), ("Tag.Kind", "i2"), ("Tag.id", "i2"), ("Ends.0.Z", "c8"), ("Ends.1.Z", "c8"), (MASS, "f8")]


def leaves(a):
    """Returns the fields of particles, in the order of COPIED."""
    return [a["alive"], a["Pos"], a["tag"]["kind"], a["tag"]["id"], a["ends"]["z"][..., 0], a["ends"]["z"][..., 1], a[MASS]]


def make_elements(rng):
    for count, (shape, byte_order, order) in enumerate(itertools.product(SHAPES, "<>", "CF")):
        arrays = {"rows": rng.normal(size=shape + (2, 3)).astype(byte_order + "f8", order=order)}
        for name, trailing in {"records": (), "pairs": (2,)}.items():
            kind = np.dtype(PARTICLE, align=count % 3 > 0).newbyteorder(byte_order)
            arrays[name] = np.zeros(shape + trailing, kind, order)
            for leaf in leaves(arrays[name]):
                leaf[...] = rng.integers(0, 2 if leaf.dtype == bool else 200, leaf.shape) * (1 - 2j if leaf.dtype.kind == "c" else 1)
        for name, a in arrays.items():
            with open(f"{name}-{len(shape)}-{count}.npy", "wb") as file:
                np.lib.format.write_array(file, a, version=(3, 0))


def make():
    rng = np.random.default_rng(1)
    make_elements(rng)
    count = 0
    for name in TYPES:
        for shape in SHAPES:
            kind = np.dtype(name)
            if kind.kind in "iu":
                a = rng.integers(np.iinfo(kind).min, np.iinfo(kind).max, shape, kind, endpoint=True)
            else:
                a = rng.normal(size=shape)
                a = {"b": a > 0, "f": a, "c": a + 1j * rng.normal(size=shape)}[kind.kind]
            for byte_order, order in ["<C", ">C", "<F", ">F"]:
                count += 1
                with open(f"{name}-{len(shape)}-{count}.npy", "wb") as file:
                    stored = a.astype(kind.newbyteorder(byte_order), order=order)
                    np.lib.format.write_array(file, stored, version=(1 + count % 3, 0))
    for symmetry, shape in SYMMETRIES.items():
        whole = rng.integers(-9, 9, (7, 7)) * (rng.random((7, 7)) < 0.4)
        for field, a in {"integer": whole, "real": whole / 7, "complex": whole / 7 + 1j * whole[::-1]}.items():
            if symmetry != "hermitian" or field == "complex":
                scipy.io.mmwrite(f"array-{field}-{symmetry}.mtx", shape(a), symmetry=symmetry)
                scipy.io.mmwrite(f"sparse-{field}-{symmetry}.mtx", scipy.sparse.coo_matrix(shape(a)), symmetry=symmetry)
        if symmetry in ("general", "symmetric"):
            scipy.io.mmwrite(f"pattern-{symmetry}.mtx", scipy.sparse.coo_matrix(shape(whole)), field="pattern", symmetry=symmetry)
    # Some versions of SciPy write this one with its diagonal, and cannot read it themselves.
    try:
        scipy.io.mmread("array-complex-skew-symmetric.mtx")
    except IndexError:
        os.remove("array-complex-skew-symmetric.mtx")


def check():
    for name in glob.glob("*.npy"):
        want = np.load(name)
        kind = np.dtype("f4") if want.dtype.str[1:] == "f2" else want.dtype.newbyteorder("=")
        got = np.load(name + ".out")
        if want.dtype.names:
            assert got.dtype == np.dtype(COPIED), name
            assert all(np.array_equal(got[field[0]], leaf) for field, leaf in zip(COPIED, leaves(want))), name
            continue
        assert got.dtype == kind and np.array_equal(got, want), name
    for name in glob.glob("*.mtx"):
        want = scipy.sparse.coo_matrix(scipy.io.mmread(name)).toarray()
        assert np.array_equal(np.load(gzip.open(name + ".gz")), want), name


os.chdir(sys.argv[2])
{"make": make, "check": check}[sys.argv[1]]()
