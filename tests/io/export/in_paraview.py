"""Runs within ParaView: renders an export by its script, and then with a plain mesh in place of its glyphs."""

import runpy
import sys

from paraview import simple

script, frame, mesh, by_glyphs, by_mesh = sys.argv[1:]
sys.argv = [script, "--frame", frame]
show_in_own_colors = runpy.run_path(script)["show_in_own_colors"]

view = simple.GetActiveView()
# Software OpenGL loses parts of a translucent mesh that lies behind another.
simple.Hide(simple.FindSource("scenery"), view)
simple.SaveScreenshot(by_glyphs, view, ImageResolution=[1280, 720])
simple.Hide(simple.FindSource("bodies"), view)
show_in_own_colors(simple.XMLPolyDataReader(FileName=[mesh]), view)
simple.SaveScreenshot(by_mesh, view, ImageResolution=[1280, 720])
