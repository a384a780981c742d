"""Answers octalab's questions about a RenderDoc capture: one JSON line in, one out.

RenderDoc's Windows builds embed Python 3.6, so nothing here may be newer.
"""
import json
import os
import struct
import sys
import traceback
from typing import Any, Iterator, Optional

MARK = "@octalab "
MOST_STEPS = 30000
USES = {
    "reads": ("PS_Resource", "CS_Resource", "All_Resource", "InputTarget"),
    "stores": ("PS_RWResource", "CS_RWResource", "All_RWResource"),
    "copies": ("CopyDst", "ResolveDst"),
}


class Refusal(Exception):
    """RenderDoc's own reason."""


def has_flag(action: Any, *names: str) -> bool:
    # Older versions lack mesh shaders.
    return any(action.flags & getattr(rd.ActionFlags, name) for name in names if hasattr(rd.ActionFlags, name))


def actions(parents: list) -> Iterator[Any]:
    for action in parents:
        if has_flag(action, "Drawcall", "MeshDispatch", "Dispatch"):
            yield action
        yield from actions(action.children)


def succeeded(result: Any) -> None:
    # Older versions return a bare status.
    if not (result.OK() if hasattr(result, "OK") else int(result) == 0):
        raise Refusal(result.Message() if hasattr(result, "Message") else str(result))


def with_texels(spirv: bytes, texels: list) -> bytes:
    """The module, with each fetch of unsigned integers giving `texels` (x, y, four words) at their pixels."""
    TYPE_BOOL, TYPE_INT, TYPE_VECTOR, CONSTANT, FUNCTION, CONSTRUCT, EXTRACT, FETCH, AND, SELECT, EQUAL = 20, 21, 23, 43, 54, 80, 81, 95, 167, 169, 170
    words = list(struct.unpack(f"<{len(spirv) // 4}I", spirv))
    header, code, at = words[:5], [], 5
    while at < len(words):
        code.append([words[at] & 0xFFFF] + words[at + 1:at + (words[at] >> 16)])
        at += words[at] >> 16
    component = {it[1]: it[2] for it in code if it[0] == TYPE_VECTOR}
    unsigned = {it[1] for it in code if it[0] == TYPE_INT and it[2:] == [32, 0]}
    vector_type = {it[2]: it[1] for it in code if len(it) > 2 and it[0] > TYPE_VECTOR and it[1] in component}
    first_function = next(index for index, it in enumerate(code) if it[0] == FUNCTION)
    declarations, body = code[:first_function], []

    def emit(into: list, operation: int, kind: list, *operands: int) -> int:
        header[3] += 1
        into.append([operation, *kind, header[3] - 1, *operands])
        return header[3] - 1

    boolean = next((it[1] for it in code if it[0] == TYPE_BOOL), None) or emit(declarations, TYPE_BOOL, [])
    for it in code[first_function:]:
        if it[0] != FETCH or component.get(it[1]) not in unsigned or it[4] not in vector_type:
            body.append(it)
            continue
        word, index = [component[it[1]]], [component[vector_type[it[4]]]]
        fetched = emit(body, FETCH, [it[1]], *it[3:])
        place = [emit(body, EXTRACT, index, it[4], axis) for axis in range(2)]
        result = [emit(body, EXTRACT, word, fetched, channel) for channel in range(4)]
        for texel in texels:
            same = [emit(body, EQUAL, [boolean], place[axis], emit(declarations, CONSTANT, index, texel[axis])) for axis in range(2)]
            here = emit(body, AND, [boolean], *same)
            result = [emit(body, SELECT, word, here, emit(declarations, CONSTANT, word, new), old) for new, old in zip(texel[2:], result)]
        body.append([CONSTRUCT, it[1], it[2], *result])
    words = header + [word for it in declarations + body for word in [len(it) << 16 | it[0]] + it[1:]]
    return struct.pack(f"<{len(words)}I", *words)


class Vectors:
    """Each triple of floats that may be a normal, under a name that is the same in every pixel."""

    def __init__(self, is_scalar: bool) -> None:
        self.found, self.counts, self.scalars, self.is_scalar = [], {}, [], is_scalar

    def note(self, place: str, variable: Any) -> None:
        for member in variable.members:
            self.note(place + "." + member.name, member)
        # DXBC's registers have no type.
        if variable.rows != 1 or variable.type not in (rd.VarType.Float, rd.VarType.Unknown):
            return
        values = list(variable.value.f32v[:variable.columns])
        self.counts[place] = self.counts.get(place, 0) + 1
        if len(values) == 1 and self.is_scalar:
            # DXIL has no vectors, so a normal is three results in a row.
            values = self.scalars = self.scalars[-2:] + values
        # A register may hold a vector in any three of its components.
        for skipped in reversed(range(4)):
            triple = values[:skipped] + values[skipped + 1:]
            if len(values) >= 3 and len(triple) == 3 and all(abs(value) < 8 for value in triple):
                self.found.append([f"{place} {self.counts[place]} {skipped}", triple])


class Replay:
    def open(self, path: str) -> dict:
        if "pyrenderdoc" not in globals():
            rd.InitialiseReplay(rd.GlobalEnvironment(), [])
        self.file = rd.OpenCaptureFile()
        succeeded(self.file.OpenFile(path, "", None))
        result, self.replay = self.file.OpenCapture(rd.ReplayOptions(), None)
        succeeded(result)
        self.event = None
        self.api = rd.GraphicsAPI(self.replay.GetAPIProperties().pipelineType).name
        self.actions = {action.eventId: action for action in actions(self.replay.GetRootActions())}
        self.textures = {int(texture.resourceId): texture for texture in self.replay.GetTextures()}
        names = {int(resource.resourceId): resource.name for resource in self.replay.GetResources()}

        def describe(number: int, texture: Any) -> dict:
            uses = [(rd.ResourceUsage(use.usage).name, use.eventId) for use in self.replay.GetUsage(texture.resourceId)]
            events = {
                kind: sorted({event for use, event in uses if use in wanted and (kind == "copies" or event in self.actions)})
                for kind, wanted in USES.items()
            }
            return dict(events, id=number, name=names.get(number, ""), format=texture.format.Name(), size=[texture.width, texture.height])

        return {
            "textures": [describe(*it) for it in self.textures.items()],
            "draws": [{
                "event": it.eventId, "indices": it.numIndices, "is_mesh_dispatch": has_flag(it, "MeshDispatch"),
                # A dispatch lists whatever targets are still bound.
                "depth": 0 if has_flag(it, "Dispatch") else int(it.depthOut),
                "outputs": [int(output) for output in it.outputs if int(output) and not has_flag(it, "Dispatch")],
            } for it in self.actions.values()],
        }

    def go_to(self, event: int) -> Any:
        if event != self.event:
            self.replay.SetFrameEvent(event, True)
            self.event = event
        return self.replay.GetPipelineState()

    def shader(self, event: int) -> tuple:
        stage = rd.ShaderStage.Compute if has_flag(self.actions[event], "Dispatch") else rd.ShaderStage.Pixel
        return stage, self.go_to(event).GetShaderReflection(stage)

    def view_format(self, texture: int, event: int) -> str:
        """The format through which an event writes a texture, which may itself be typeless."""
        state, name = self.go_to(event), self.textures[texture].format.Name()
        views = list(state.GetOutputTargets()) + [state.GetDepthTarget()]
        # Version 1.33 replaced bound resources with descriptors.
        for bound in state.GetReadWriteResources(self.shader(event)[0]):
            views += [bound.descriptor] if hasattr(bound, "descriptor") else list(bound.resources)
        for view in views:
            is_descriptor = hasattr(view, "resource")
            kind = rd.CompType(view.format.compType if is_descriptor else view.typeCast).name
            if int(view.resource if is_descriptor else view.resourceId) == texture and kind != "Typeless":
                return view.format.Name() if is_descriptor else name.split("_")[0] + "_" + kind.upper().replace("UNORMSRGB", "SRGB")
        return name

    def viewport(self, texture: int, event: int) -> Optional[dict]:
        """From the top left. None unless it lies within the texture."""
        it, size = self.go_to(event).GetViewport(0), self.textures[texture]
        # Vulkan flips the picture with a negative height.
        x, y, width, height = (round(value) for value in (it.x, min(it.y, it.y + it.height), it.width, abs(it.height)))
        if self.api == "OpenGL":
            y = size.height - y - height
        if 0 <= x < x + width <= size.width and 0 <= y < y + height <= size.height:
            return {"x": x, "y": y, "width": width, "height": height}
        return None

    def save(self, texture: int, event: int, path: str) -> None:
        """The first sample of each pixel as it lies in memory, from the top down. DDS cannot hold every format."""
        self.go_to(event)
        texture = self.textures[texture]
        data = self.replay.GetTextureData(texture.resourceId, rd.Subresource())
        if self.api == "OpenGL":
            pitch = len(data) // texture.height
            data = b"".join(data[row * pitch:(row + 1) * pitch] for row in reversed(range(texture.height)))
            if texture.format.Name().startswith("D24"):
                # Its depth is in the high bytes.
                data = data[1:] + b"\0"
        with open(path, "wb") as file:
            file.write(data)

    def why_not_debuggable(self, event: int) -> Optional[str]:
        _, shader = self.shader(event)
        if not self.replay.GetAPIProperties().shaderDebugging:
            return f"it has no shader debugger for this {self.api} capture"
        if shader and not shader.debugInfo.debuggable:
            return shader.debugInfo.debugStatus.strip() or "it gives no reason"
        return None

    def supply(self, event: int, texels: list) -> bool:
        """The SPIR-V debugger can fetch zeros from an integer target, so the shader is handed the true texels."""
        stage, shader = self.shader(event)
        if shader and shader.encoding == rd.ShaderEncoding.SPIRV:
            patched = with_texels(bytes(shader.rawBytes), texels)
            built, _ = self.replay.BuildTargetShader(shader.entryPoint, shader.encoding, patched, rd.ShaderCompileFlags(), stage)
            if int(built):
                self.replay.ReplaceResource(shader.resourceId, built)
                self.event = None
                return True
        return False

    def start(self, event: int, x: int, y: int) -> Any:
        stage, shader = self.shader(event)
        if stage == rd.ShaderStage.Compute:
            wide, high, _ = shader.dispatchThreadsDimension
            return self.replay.DebugThread((x // wide, y // high, 0), (x % wide, y % high, 0))
        if hasattr(rd, "DebugPixelInputs"):
            return self.replay.DebugPixel(x, y, rd.DebugPixelInputs())
        return self.replay.DebugPixel(x, y, 0xFFFFFFFF, 0xFFFFFFFF)

    def debug(self, event: int, x: int, y: int) -> list:
        _, shader = self.shader(event)
        if not shader:
            return []
        trace = self.start(event, x, y)
        vectors = Vectors(is_scalar=rd.ShaderEncoding(shader.encoding).name == "DXIL")
        if trace and trace.debugger:
            for variable in trace.inputs:
                vectors.note(variable.name, variable)
            instruction, steps = 0, 0
            for states in iter(lambda: list(self.replay.ContinueDebug(trace.debugger)) if steps < MOST_STEPS else [], []):
                for state in states:
                    for change in state.changes:
                        vectors.note(f"{instruction} {change.after.name}", change.after)
                    instruction, steps = state.nextInstruction, steps + 1
        if trace:
            self.replay.FreeTrace(trace)
        return vectors.found


def answer(**fields: Any) -> None:
    with open(1, "w", encoding="utf-8", closefd=False) as answers:
        answers.write("\n" + MARK + json.dumps(fields) + "\n")


def import_renderdoc() -> bool:
    global rd
    for folder in json.loads(os.environ["OCTALAB_RENDERDOC_FOLDERS"]):
        sys.path.insert(0, folder)
        if hasattr(os, "add_dll_directory"):
            os.add_dll_directory(folder)
    try:
        import renderdoc as rd
    except ModuleNotFoundError as error:
        if error.name != "renderdoc":
            raise
        return False
    return True


def attempt(work: Any) -> None:
    try:
        answer(result=work())
    except Refusal as error:
        answer(error=str(error))
    except Exception:
        answer(error=traceback.format_exc().strip())


try:
    attempt(import_renderdoc)
    replay = Replay()
    for line in open(0, encoding="utf-8", closefd=False):
        name, arguments = json.loads(line)
        attempt(lambda: getattr(replay, name)(*arguments))
except BaseException:
    os.write(2, traceback.format_exc().encode("utf-8", "replace"))
finally:
    # In qrenderdoc, going on would open its window.
    os._exit(0)
