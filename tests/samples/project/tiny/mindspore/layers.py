class Cell:
    def __init__(self):
        self.training = False

    @property
    def name(self):
        return type(self).__name__

    def set_train(self, mode=True):
        self.training = mode


class Dense(Cell):
    """A layer."""

    def __init__(self, inputs, outputs, *more, has_bias=True, **options):
        super().__init__()
