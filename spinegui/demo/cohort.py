"""Who is in the demo: a simulated person for each film, and a few who come back for a second."""

from dataclasses import dataclass, field, replace

import numpy as np

from spinegui.demo.films import OUTLINED, Region, SimulatedFilm, simulate_film
from spinegui.records import Facing
from spinegui.simulation.bodies import Spur

# The paper's collection: 107 cervical films with 431 vertebrae, and 100 lumbar films with 457.
FILMS = 207
_PAPER: dict[Region, tuple[int, int]] = {"cervical": (107, 431), "lumbar": (100, 457)}

SHOWCASE_FILM, SHOWCASE_LEVEL = "sim-L001", "L3"
_SHOWCASE_SPURS = {
    "L2": (Spur(), Spur("claw", "moderate")),
    SHOWCASE_LEVEL: (Spur("claw", "severe"), Spur("traction", "slight")),
}

_MOST_RETURNING, _FILMS_TO_A_RETURN = 4, 6
"""In each region, the last few films are second visits."""


@dataclass(frozen=True, slots=True)
class Person:
    """A person at one visit."""

    film: str
    subject: str
    region: Region
    levels: tuple[str, ...]
    """Those that are outlined."""
    facing: Facing
    age: int
    sex: str
    wear: float
    seed: tuple[int, ...]
    spurs: dict[str, tuple[Spur, Spur]] = field(default_factory=dict)
    visit: int = 1

    def simulate(self) -> SimulatedFilm:
        stature = 0.97 if self.sex == "female" else 1.04
        return simulate_film(
            self.seed, self.region, self.facing, wear=self.wear, stature=stature, spurs=self.spurs
        )


def cohort(films: int, seed: int) -> list[Person]:
    """Makes the people of so many films, in the paper's proportions. The showcase is always among them."""
    lumbar = max(1, round(films * _PAPER["lumbar"][0] / FILMS))
    return [*_people("cervical", films - lumbar, seed), *_people("lumbar", lumbar, seed)]


def _people(region: Region, count: int, seed: int) -> list[Person]:
    stream = (seed, [*_PAPER].index(region))
    rng = np.random.default_rng(stream)
    films, vertebrae = _PAPER[region]
    # Every film has four outlines, and so many have the lowest body as a fifth.
    with_fifth = rng.permutation(count) < round(count * vertebrae / films) - 4 * count
    people = []
    for index in range(count):
        film = f"sim-{region[0].upper()}{index + 1:03}"
        age = int(rng.integers(35, 86))
        showcase = film == SHOWCASE_FILM
        people.append(
            Person(
                film,
                film.replace("sim-", "sim-person-"),
                region,
                levels=OUTLINED[region][: 4 + with_fifth[index]],
                facing="right" if showcase or rng.random() < 0.5 else "left",
                age=age,
                sex="female" if rng.random() < 0.5 else "male",
                wear=0.45 + (age - 60) / 110 + rng.normal(0, 0.1),
                seed=(*stream, index + 1),
                spurs=_SHOWCASE_SPURS if showcase else {},
            )
        )
    for number in range(1, 1 + min(count // _FILMS_TO_A_RETURN, _MOST_RETURNING)):
        people[number], people[-number] = _two_visits(people[number], people[-number], number)
    return people


def _two_visits(person: Person, other: Person, number: int) -> tuple[Person, Person]:
    """The person, in whom one spur grows, and the same again in the other's place."""
    level, kind = person.levels[number % 4], "claw" if number % 2 else "traction"
    before, after = ({level: (Spur(kind, severity), Spur())} for severity in ("slight", "severe"))
    return replace(person, spurs=before), replace(
        person, film=other.film, levels=other.levels, spurs=after, visit=2
    )
