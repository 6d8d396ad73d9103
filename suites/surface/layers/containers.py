"""Containers of cells, and the names that they give to parameters, by which checkpoints are loaded."""

from collections import OrderedDict

from exercising import exercise, floats
from mindspore import nn

from mscompat import case
from observing import outcome


def dense(outputs):
    """The size of its output tells it from the others."""
    return nn.Dense(2, outputs, has_bias=False)


def contents(container):
    return [(path, each.name, each.shape[0]) for path, each in container.parameters_and_names()]


@case
def sequential_cell():
    net = nn.SequentialCell(dense(2), nn.ReLU())
    net.append(dense(3))
    seen = {"run": exercise(net, floats(3, 2)), "slice": contents(net[1:])}
    net[0] = dense(4)
    del net[1]
    named = nn.SequentialCell(OrderedDict(body=dense(2), head=dense(1)))
    named.append(dense(5))
    return {**seen, "edited": contents(net), "named": contents(named), "beyond": outcome(lambda: net[2])}


@case
def cell_list():
    cells = nn.CellList([dense(1)])
    cells.append(dense(2))
    cells.extend([dense(3), dense(4)])
    cells.insert(-1, dense(5))
    grown = contents(cells)
    del cells[0]
    return {
        "grown": grown,
        "shrunk": contents(cells),
        "slice": contents(cells[1:3]),
        "names after slicing": contents(cells),
        "without a prefix": contents(nn.CellList([dense(1)], auto_prefix=False)),
        "tuple": outcome(lambda: len(nn.CellList((dense(1),)))),
    }


@case(may_raise=IndexError)
def inserting_at_the_end():
    cells = nn.CellList([dense(1)])
    cells.insert(1, dense(2))
    return contents(cells)


@case
def slice_of_a_subclass():
    class Blocks(nn.CellList):
        pass

    return type(Blocks([dense(1), dense(2)])[:1]).__name__


@case(may_raise=AttributeError)
def cell_dict():
    cells = nn.CellDict({"b": dense(1)})
    cells.update([("a", dense(2)), ("c", dense(3))])
    seen = {
        "popped": cells.pop("a").weight.name,
        "keys": list(cells.keys()),
        "values": [each.out_channels for each in cells.values()],
        "items": [(key, each.weight.name) for key, each in cells.items()],
        "dotted key": outcome(lambda: cells.update({"x.y": dense(1)})),
        "nested": outcome(lambda: cells.update({"x": nn.SequentialCell(dense(1))})),
    }
    cells.clear()
    return {**seen, "cleared": contents(cells)}


@case(may_raise=(AttributeError, KeyError))
def cell_dict_without_a_prefix():
    return contents(nn.CellDict({"a": dense(1)}, auto_prefix=False))
