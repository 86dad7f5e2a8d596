"""The body parts, and the names that they share."""

from typing import Literal, NamedTuple, get_args

SubjectName = Literal["hip", "legs"]
SUBJECTS: tuple[SubjectName, ...] = get_args(SubjectName)  # the first is the default

SIDES = ("right", "left")  # as a radiograph shows them
FEMORAL_HEAD = "femoral_head"

LINE_FLOOR = 0.1  # only the probability above this counts towards a line's direction


class Structure(NamedTuple):
    """A label's mask value and colour. Values from 5 to 100 stay free, for users' label maps."""

    value: int
    colour: tuple[int, int, int]
