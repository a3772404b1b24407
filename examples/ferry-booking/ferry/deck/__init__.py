"""The space that is left on one sailing."""

from dataclasses import dataclass


@dataclass
class Deck:
    metres_left: int

    def reserve(self, metres: int) -> None:
        if metres > self.metres_left:
            raise ValueError(f"only {self.metres_left} m of deck is left")
        self.metres_left -= metres

    def release(self, metres: int) -> None:
        self.metres_left += metres
