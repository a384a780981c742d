"""Stands in for RenderDoc's module on a Direct3D capture, which only Windows can replay.

A "capture" is a JSON object of options. The frame is a ray-cast ball whose normals are stored as
octahedral codes, and the replies have the shapes that RenderDoc's source gives them.
"""
import enum
import json
import math
import os
import struct
import time
from types import SimpleNamespace as Reply

if "MOCK_IMPORT_ERROR" in os.environ:
    raise ImportError(os.environ["MOCK_IMPORT_ERROR"])

ActionFlags = enum.IntFlag("ActionFlags", "Drawcall Dispatch MeshDispatch Copy")
CompType = enum.IntEnum("CompType", "Typeless Float UNorm Depth")
GraphicsAPI = enum.IntEnum("GraphicsAPI", "D3D11 D3D12")
ResourceUsage = enum.IntEnum("ResourceUsage", "PS_Resource CS_RWResource ColorTarget CopyDst ResolveDst")
ShaderEncoding = enum.IntEnum("ShaderEncoding", "DXBC DXIL SPIRV")
ShaderStage = enum.IntEnum("ShaderStage", "Pixel Compute")
VarType = enum.IntEnum("VarType", "Float UInt Unknown Struct")
GlobalEnvironment = ReplayOptions = Subresource = DebugPixelInputs = Reply
OK = Reply(OK=lambda: True)
WIDTH, HEIGHT = 192, 128
NORMALS, DEPTH, COPY, LIT = 11, 12, 13, 14
PREPASS, WRITER, BETWEEN, READER = 10, 20, 30, 40


def InitialiseReplay(environment, arguments):
    pass


def unit(v):
    return [it / math.sqrt(sum(it * it for it in v)) for it in v]


def folded(x, y):
    return [math.copysign(1 - abs(y), x), math.copysign(1 - abs(x), y)]


def form(name, kind=CompType.Typeless):
    return Reply(Name=lambda: name, compType=kind)


def variable(name, values, kind, members=()):
    return Reply(name=name, rows=1, columns=len(values), type=kind, members=members, value=Reply(f32v=tuple(values) + (0,) * 12))


class OpenCaptureFile:
    def OpenFile(self, path, kind, progress):
        with open(path) as file:
            self.options = json.load(file)
        return OK

    def OpenCapture(self, options, progress):
        return OK, Controller(self.options)


class Controller:
    def __init__(self, options):
        self.has = options.get
        self.is_dxil, self.bits = self.has("dxil"), self.has("bits", 16)
        self.channels = "R{0}G{0}".format(self.bits)
        self.viewport = self.has("viewport", [0, 0, WIDTH, HEIGHT])
        self.writer = ActionFlags[self.has("writer", "Drawcall")]

    def surface(self, x, y):
        """The world's normal and the reversed depth. The camera is turned so that z < 0 is in view."""
        left, top, width, height = self.viewport
        ray = [(x + 0.5 - left - width / 2) / height, (top + height / 2 - y - 0.5) / height, -1]
        square = sum(it * it for it in ray)
        reach = 2.5 * 2.5 - square * (2.5 * 2.5 - 1)
        if reach <= 0:
            return None, 0
        distance = (2.5 - math.sqrt(reach)) / square
        a, b, c = ray[0] * distance, ray[1] * distance, 2.5 - distance
        return [0.8 * c - 0.6 * a, b, -0.8 * a - 0.6 * c], 0.1 / distance

    def codes(self, x, y):
        n = self.surface(x, y)[0]
        if n is None:
            return [0, 0]
        e = [it / sum(map(abs, n)) for it in n]
        # Direct3D lets the conversion be a tenth of a step off.
        return [int((it / 2 + 0.5) * (2 ** self.bits - 1) + 0.59) for it in (e[:2] if e[2] >= 0 else folded(*e[:2]))]

    def decoded(self, x, y):
        x, y = (2 * it / (2 ** self.bits - 1) - 1 for it in self.codes(x, y))
        z = 1 - abs(x) - abs(y)
        return ([x, y] if z >= 0 or self.has("no_unfold") else folded(x, y)) + [z]

    def GetAPIProperties(self):
        return Reply(pipelineType=GraphicsAPI.D3D12 if self.is_dxil else GraphicsAPI.D3D11, shaderDebugging=True)

    def GetRootActions(self):
        def action(event, flags, indices=0, outputs=(), depth=0):
            return Reply(eventId=event, flags=flags, numIndices=indices, outputs=list(outputs) + [0], depthOut=depth, children=[])

        writer = action(WRITER, self.writer, 900 * (self.writer == ActionFlags.Drawcall), [NORMALS], DEPTH)
        if self.writer == ActionFlags.Dispatch:
            writer.outputs = [0]
        return [action(PREPASS, ActionFlags.Drawcall, 900, [], DEPTH), writer, action(BETWEEN, ActionFlags.Copy), action(READER, ActionFlags.Drawcall, 3, [LIT])]

    def GetTextures(self):
        formats = {NORMALS: self.channels + "_TYPELESS", DEPTH: "D32S8_TYPELESS", COPY: self.channels + "_TYPELESS", LIT: "R8G8B8A8_UNORM"}
        return [Reply(resourceId=id, format=form(name), width=WIDTH, height=HEIGHT) for id, name in formats.items()]

    def GetResources(self):
        return [Reply(resourceId=id, name=name) for id, name in zip(range(NORMALS, LIT + 1), ["GBufferA", "SceneDepth", "Resolved", "Lit"])]

    def GetUsage(self, texture):
        between = self.has("between")
        uses = [(NORMALS, WRITER, "CS_RWResource" if self.writer == ActionFlags.Dispatch else "ColorTarget")]
        uses += [(COPY, BETWEEN, between)] if between else []
        uses += [] if self.has("bindless") else [(COPY if between else NORMALS, READER, "PS_Resource")]
        return [Reply(eventId=event, usage=ResourceUsage[usage]) for id, event, usage in uses if id == texture]

    def SetFrameEvent(self, event, force):
        self.event = event
        time.sleep(self.has("stall", 0))
        if self.has("crash"):
            os.write(2, b"The device was removed\n")
            os._exit(3)
        if self.has("raise"):
            raise TypeError("in method 'SetFrameEvent', argument 3")

    def GetPipelineState(self):
        def view(texture, name, kind):
            return Reply(resource=texture, format=form(name, kind)) if self.is_dxil else Reply(resourceId=texture, typeCast=kind)

        normals = [view(NORMALS, self.channels + "_UNORM", CompType.UNorm)] if self.event == WRITER else []
        is_stored = self.writer == ActionFlags.Dispatch
        debug = Reply(debuggable=self.event != self.has("not_debuggable"), debugStatus="Debugging DXIL is not supported")
        shader = Reply(encoding=ShaderEncoding.DXIL if self.is_dxil else ShaderEncoding.DXBC, debugInfo=debug, dispatchThreadsDimension=(8, 8, 1))
        return Reply(
            GetOutputTargets=lambda: [] if is_stored else normals,
            GetDepthTarget=lambda: view(DEPTH, "D32S8", CompType.Depth),
            GetReadWriteResources=lambda stage: [Reply(descriptor=it) if self.is_dxil else Reply(resources=[it]) for it in normals if is_stored],
            GetViewport=lambda index: Reply(**dict(zip(["x", "y", "width", "height"], map(float, self.viewport)))),
            GetShaderReflection=lambda stage: shader,
        )

    def GetTextureData(self, texture, subresource):
        pixels = [(x, y) for y in range(HEIGHT) for x in range(WIDTH)]
        if texture == DEPTH:
            return b"".join(struct.pack("<fI", self.surface(*it)[1], 1) for it in pixels)
        if texture == LIT:
            return bytes(4 * len(pixels))
        return b"".join(struct.pack("<2H" if self.bits == 16 else "2B", *self.codes(*it)) for it in pixels)

    def DebugThread(self, group, thread):
        return self.DebugPixel(8 * group[0] + thread[0], 8 * group[1] + thread[1], None)

    def DebugPixel(self, x, y, inputs):
        n = self.surface(x, y)[0]
        if n is None or self.event == self.has("not_debuggable"):
            return Reply(debugger=None)
        steps = [[0.9 * it for it in n], n] if self.event == WRITER else [self.decoded(x, y), unit(self.decoded(x, y))]
        if self.is_dxil:
            scalars = steps[0] + [0.3, 1.7] + steps[1] + [0.6]
            results = [variable("_{}".format(index), [it], VarType.Float) for index, it in enumerate(scalars)]
        else:
            # fxc packs a vector round whatever else a register holds.
            spare = 1 if self.event == WRITER else 2
            results = [variable("r0", it[:spare] + [0.3] + it[spare:], VarType.Unknown) for it in steps]
        states = [Reply(changes=[Reply(after=it)], nextInstruction=index + 1) for index, it in enumerate(results)]
        position = variable("SV_Position", [x + 0.5, y + 0.5, 0, 1], VarType.Float)
        return Reply(debugger=[states], inputs=[variable("_IN", [], VarType.Struct, [position]) if self.is_dxil else position])

    def ContinueDebug(self, debugger):
        return debugger.pop() if debugger else []

    def FreeTrace(self, trace):
        pass
