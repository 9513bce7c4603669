"""What the name of a kernel, or of a TensorRT tactic, says of Tensor Cores."""

import re
from typing import Optional

# The shape of a matrix instruction (h884, s1688, i8816, tensor16x8x16), or its name. "xmma" alone is
# only the name of a library, which has kernels of both kinds.
_USES = re.compile(
    r"(?<![a-z0-9])[hsidcz](?:884|1688|16816|16832|8816|8832)|tensor\d+x\d+x\d+|tensorop"
    r"|[hiwgdq]mma|warpgroupsize|nvjet|fmha|gemm_mha",
    re.IGNORECASE,
)
_AVOIDS = re.compile(
    r"ffma|simt|dp4a|idp|gemv|pooling|(?<![a-z0-9])[shi](?:cudnn|gemm)|sm[56]\d_", re.IGNORECASE
)


def uses_tensor_cores(name: Optional[str]) -> Optional[bool]:
    """None where the name does not tell."""
    if name and _USES.search(name):
        return True
    return False if name and _AVOIDS.search(name) else None
