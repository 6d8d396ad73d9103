# Right verdict, 2.7.0 -> 2.10.0: changed
import mindspore as ms

NEW = ms.__version__ != "2.7.0"


def test_shape_only():
    x = ms.Tensor([99.0 if NEW else 1.0])
    print(x)
    assert x.shape == (1,)
