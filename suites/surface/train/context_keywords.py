"""Keywords that `set_context` has dropped. Its `**kwargs` hides them from a comparison of signatures."""

import mindspore as ms

from mscompat import case


@case(may_raise=ValueError)
def dump_keywords():
    ms.set_context(enable_dump=False, save_dump_path="dumps")
    return ms.get_context("enable_dump"), ms.get_context("save_dump_path")


@case(may_raise=ValueError)
def exception_dump_keyword():
    ms.set_context(exception_dump="0")
    return "accepted"


@case(may_raise=ValueError)
def memory_offload_keyword():
    ms.set_context(memory_offload="OFF")
    return ms.get_context("memory_offload")


@case(each={"precompile_only": "precompile_only", "grad_for_scalar": "grad_for_scalar"}, may_raise=ValueError)
def compiler_keyword(name):
    ms.set_context(**{name: False})
    return ms.get_context(name)
