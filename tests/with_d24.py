"""Gives CAPTURE 24-bit depth with no stencil, as WebGPU's depth24plus is."""
import struct
import sys

import renderdoc as rd

TYPE_2D, D32_SFLOAT, X8_D24_UNORM = 1, 126, 125

rd.InitialiseReplay(rd.GlobalEnvironment(), [])
capture = rd.OpenCaptureFile()
assert capture.OpenFile(sys.argv[1], "", None).OK()
section = capture.FindSectionByType(rd.SectionType.FrameCapture)
# An image and its view each have their format just after their type.
old, new = (struct.pack("<2I", TYPE_2D, it) for it in (D32_SFLOAT, X8_D24_UNORM))
capture.WriteSection(capture.GetSectionProperties(section), capture.GetSectionContents(section).replace(old, new))
capture.Shutdown()

capture = rd.OpenCaptureFile()
assert capture.OpenFile(sys.argv[1], "", None).OK()
_, replay = capture.OpenCapture(rd.ReplayOptions(), None)
assert "D24" in [texture.format.Name() for texture in replay.GetTextures()]
replay.Shutdown()
