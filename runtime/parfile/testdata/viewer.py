"""VTK's side of vtk_test.go: viewer.py FOLDER."""
import os
import sys
from xml.etree import ElementTree

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
from vtkmodules.vtkFiltersCore import vtkCellCenters
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLUnstructuredGridReader


def read(name):
    reader = vtkXMLImageDataReader() if name.endswith(".vti") else vtkXMLUnstructuredGridReader()
    reader.SetFileName(name)
    reader.Update()
    return reader.GetOutput()


def through(step, data):
    step.SetInputData(data)
    step.Update()
    return step.GetOutput()


def positions(data):
    return np.array([data.GetPoint(k) for k in range(data.GetNumberOfPoints())])


def expect(data, name, kind, want):
    got = vtk_to_numpy(data.GetArray(name))
    assert got.dtype == kind and np.array_equal(got, want), (name, got, want)


def expect_samples(data, n, prefix=""):
    one = np.ones_like(n)
    fields = {
        "Odd": ("u1", n % 2),
        "Number": ("i4", n),
        "hidden": ("u1", n % 7),
        "Flow.Plane": ("f4", np.c_[n, one / 2, 0 * n]),
        "Flow.Space": ("f8", np.c_[n, 2 * n, 3 * n]),
        'a<b> & "é"': ("f4", np.c_[n, -one]),
        "Stress": ("i2", np.c_[one, 2 * one, 3 * one, n]),
    }
    assert data.GetNumberOfArrays() == len(fields)
    for name, (kind, want) in fields.items():
        expect(data, prefix + name, kind, want)
    assert data.GetVectors().GetName() == prefix + "Flow.Plane"


def expect_cells(name, n, types, measure, sizes):
    mesh = read(name)
    assert [mesh.GetCellType(k) for k in range(mesh.GetNumberOfCells())] == list(np.resize(types, n)), name
    got = vtk_to_numpy(through(vtkCellSizeFilter(), mesh).GetCellData().GetArray(measure))
    assert np.allclose(got, np.resize(sizes, n)), (name, got)
    return mesh


os.chdir(sys.argv[1])
complaints = vtkStringOutputWindow()
vtkOutputWindow.SetInstance(complaints)

# A grid's values are compared with the places that VTK gives them, which a transposed file would not pass.
line = read("line.vti")
assert line.GetDimensions() == (11, 1, 1)
expect_samples(line.GetPointData(), positions(line)[:, 0])

plane = read("plane.vti")
assert plane.GetBounds() == (1, 3.5, -2, -1, 3, 3)
code = lambda at: np.floor((at - [1, -2, 3]) / [0.5, 0.25, 1]) @ [1, 10, 0]
expect(plane.GetPointData(), "code", "f4", code(positions(plane)))
expect_samples(plane.GetCellData(), code(positions(through(vtkCellCenters(), plane))), "s.")

box = read("box.vti")
assert box.GetDimensions() == (3, 4, 5)
expect(box.GetPointData(), "code", "u2", positions(box) @ [1, 10 / 2, 100 / 4])

cloud = expect_cells("cloud.vtu", 13, [1], "VertexCount", [1])
assert np.array_equal(positions(cloud), [[k, 0.5, 0] for k in range(13)])
assert [cloud.GetCell(k).GetPointId(0) for k in range(13)] == list(range(13))
expect_samples(cloud.GetPointData(), np.arange(13))
assert read("empty.vtu").GetNumberOfPoints() == 0

expect_samples(expect_cells("triangles.vtu", 9, [5], "Area", [1 / 2]).GetCellData(), np.arange(9))
expect_cells("curves.vtu", 4, [3, 4], "Length", [1, 3])
expect_cells("polygons.vtu", 7, [5, 9, 7], "Area", [1 / 2, 1, 1])
expect_samples(expect_cells("solids.vtu", 23, [10, 14, 13, 12], "Volume", [1 / 6, 1 / 3, 1 / 2, 1]).GetCellData(), np.arange(23))

# The reader of .pvd files is ParaView's own, so the series is read as XML.
frames = ElementTree.parse("series.pvd").findall("Collection/DataSet")
assert [(float(f.get("timestep")), read(f.get("file")).GetNumberOfPoints()) for f in frames] == [(1e-7, 60), (0.1, 13)]
assert not complaints.GetOutput(), complaints.GetOutput()
