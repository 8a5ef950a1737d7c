"""How far the work has come: written by whoever works, read by the progress bar."""


class Progress:
    def __init__(self) -> None:
        self.begin("Starting")

    def begin(self, stage: str, total: int | None = None) -> None:
        self.stage, self.total, self.done = stage, total, 0

    def advance(self, amount: int) -> None:
        self.done += amount
