"""Cases whose goldens, beside this folder, were recorded in format 1."""

import mindspore as ms

from mscompat import case


@case(each={"half": ms.float16, "single": ms.float32})
def tensor(dtype):
    return {"third": ms.Tensor([1 / 3, float("nan")], dtype), "name": "größe"}


@case(may_raise=ZeroDivisionError)
def raises():
    return 1 / 0
