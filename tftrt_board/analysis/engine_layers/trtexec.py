"""How to get from a built engine, which only TensorRT can open, to exports that this can read."""

import shlex


def trtexec_command(plan: str) -> str:
    """It writes the exports beside the engine."""
    paths = {
        "loadEngine": plan,
        "exportLayerInfo": f"{plan}.layers.json",
        "exportProfile": f"{plan}.profile.json",
    }
    options = " ".join(f"--{option}={shlex.quote(path)}" for option, path in paths.items())
    return f"trtexec {options} --profilingVerbosity=detailed --separateProfileRun"


def plan_notice(plan: str) -> str:
    return (
        "is a built TensorRT engine. To see its layers, run this with the GPU and the TensorRT version that "
        f"built it: {trtexec_command(plan)}"
    )
