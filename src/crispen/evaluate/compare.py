"""Run every entrant on every image, and score the results."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from crispen.batch.inputs import Input, find_inputs
from crispen.batch.outcome import Outcome, failure
from crispen.batch.survey import overlapped, survey
from crispen.enlarge.job import Upscale
from crispen.errors import CrispenError, UsageError
from crispen.evaluate.comparison import PICTURES, RECORD, VOTES, Case, Comparison, picture_file
from crispen.evaluate.entrants import Booth, Entrant
from crispen.evaluate.judge import Judge
from crispen.evaluate.metrics import bicubic
from crispen.evaluate.naming import find_partners
from crispen.images.view import encoded, view_file
from crispen.reports import claim_folder, write_file
from crispen.runtime.tiling import Advance, ignore_progress


@dataclass(frozen=True)
class Sitting:
    """A case, with the height and width of its whole input."""

    item: Input
    case: Case
    shape: tuple[int, ...]


@dataclass
class Contest:
    """Inputs larger than `side` are judged on their middle. If `truth` is `images`, they are reduced to make inputs."""

    images: Path
    entrants: Sequence[Entrant]
    folder: Path
    truth: Path | None = None
    scale: int = 4
    side: int = 1024
    device: str = "auto"
    tell: Callable[[Outcome], None] = lambda outcome: None
    advance: Advance = ignore_progress
    problems: list[Outcome] = field(default_factory=list)

    def _problem(self, outcome: Outcome) -> None:
        self.problems.append(outcome)
        self.tell(outcome)

    def _reduces(self) -> bool:
        return self.truth is not None and self.truth.resolve() == self.images.resolve()

    def _inputs(self, overwrite: bool) -> list[Input]:
        others = [path for path in (self.truth, *(entrant.results for entrant in self.entrants)) if path]
        for path in (self.images, *others):
            if not path.exists():
                raise UsageError(f"{path} does not exist")
            if path.resolve().is_relative_to(self.folder.resolve()):
                raise UsageError(f"{path} lies inside {self.folder}; give the comparison a folder of its own")
        if (self.folder / VOTES).exists():
            raise UsageError(f"{self.folder} holds a study's votes, which are never replaced; give a new folder")
        claim_folder(self.folder, "compare", overwrite)
        inputs, failures = find_inputs([self.images], "compare", self.folder)
        for outcome in failures:
            self._problem(outcome)
        inner = [path.resolve() for path in others if self.images.resolve() in path.resolve().parents]
        return [item for item in inputs if not any(map(item.path.resolve().is_relative_to, inner))]

    def _partners(self, inputs: Sequence[Input], folder: Path) -> dict[Path, Path]:
        found = find_partners(inputs, folder)
        for path, why in found.strays.items():
            self._problem(Outcome(path, error=why))
        return found.files

    def _middle(self, pixels: np.ndarray, shape: Sequence[int], scale: int) -> np.ndarray:
        """`pixels` are `scale` times an input of `shape`."""
        top, left = (max(0, length - self.side) // 2 for length in shape)
        return pixels[top * scale : (top + self.side) * scale, left * scale : (left + self.side) * scale]

    def _partner(self, file: Path | None, shape: Sequence[int], what: str) -> np.ndarray:
        """A few spare rows and columns are cut off, as they are from the benchmarks' true images."""
        if file is None:
            raise CrispenError(f"it has no {what}")
        try:
            pixels, (height, width) = view_file(file), (self.scale * length for length in shape)
        except CrispenError as error:
            raise CrispenError(f"{file}: {error}") from error
        if not (0 <= len(pixels) - height < self.scale and 0 <= pixels.shape[1] - width < self.scale):
            raise CrispenError(f"{file} is {pixels.shape[1]}×{len(pixels)}, and should be {width}×{height}")
        return self._middle(pixels[:height, :width], shape, self.scale)

    def _seated(self, inputs: list[Input]) -> list[Sitting]:
        truths = self._partners(inputs, self.truth) if self.truth and not self._reduces() else {}
        places = {item.path: (number, item) for number, item in enumerate(inputs)}

        def seat(path: Path) -> Sitting:
            (number, item), given = places[path], view_file(path)
            if self._reduces():
                height, width = (length // self.scale * self.scale for length in given.shape[:2])
                if not height * width:
                    raise CrispenError(f"it is too small to reduce {self.scale} times")
                given, truths[path] = bicubic(given[:height, :width], 1 / self.scale), path
            shape, part = given.shape[:2], self._middle(given, given.shape[:2], 1)
            size = (self.scale * part.shape[1], self.scale * len(part))
            case = Case(number, item.place.as_posix(), item.source, size, part.shape != given.shape)
            if self.truth:
                truth = self._partner(truths.get(path), shape, f"true image in {self.truth}")
                write_file(picture_file(self.folder, case, "truth"), encoded(truth))
            write_file(picture_file(self.folder, case, "input"), encoded(part))
            return Sitting(item, case, shape)

        return [sitting for _, sitting in survey(inputs, seat, self._problem)]

    def _each(self, sittings: list[Sitting], label: str, make: Callable[[Sitting], dict[str, float]]) -> None:
        for sitting in sittings:
            try:
                sitting.case.scores[label] = make(sitting)
            except (CrispenError, MemoryError, RuntimeError) as error:
                outcome = failure(sitting.item.path, error)
                self._problem(replace(outcome, error=f"{label}: {outcome.error}"))
            self.advance(0.6 / len(sittings) / len(self.entrants))

    def _enter(self, entrant: Entrant, place: int, inputs: list[Input], sittings: list[Sitting]) -> float | None:
        """Puts its results in `place`, and returns its peak megabytes."""
        if entrant.results:
            files = self._partners(inputs, entrant.results)

            def copy(sitting: Sitting) -> dict[str, float]:
                result = self._partner(files.get(sitting.item.path), sitting.shape, f"result in {entrant.results}")
                write_file(picture_file(self.folder, sitting.case, place), encoded(result))
                return {}

            self._each(sittings, entrant.label, copy)
            return None
        with Booth(Upscale(self.scale, entrant.name, self.device)) as booth:

            def run(sitting: Sitting) -> dict[str, float]:
                return {
                    "seconds": booth.enlarge(
                        *(picture_file(self.folder, sitting.case, one) for one in ("input", place))
                    )
                }

            try:
                booth.load()
            except CrispenError as error:
                self._problem(failure(Path(entrant.name), error))
                return None
            self._each(sittings, entrant.label, run)
            return round(booth.megabytes)

    def _score(self, case: Case, models: list[str], judge: Judge) -> None:
        given = view_file(picture_file(self.folder, case, "input"))
        truth = view_file(picture_file(self.folder, case, "truth")) if self.truth else None
        for place, model in enumerate(models):
            scores = judge.scores(view_file(picture_file(self.folder, case, place)), given, truth, self.scale)
            case.scores[model] = {name: round(value, 5) for name, value in (scores | case.scores[model]).items()}

    def run(self, judge: Judge, overwrite: bool = False) -> Comparison:
        """An image that any model lacks counts for none, since means over different images would mislead."""
        inputs = self._inputs(overwrite)
        (self.folder / RECORD).unlink(missing_ok=True)
        shutil.rmtree(self.folder / PICTURES, ignore_errors=True)
        sittings, models, megabytes = self._seated(inputs), list[str](), dict[str, float]()
        for entrant in self.entrants if sittings else []:
            peak = self._enter(entrant, len(models), inputs, sittings)
            if any(entrant.label in sitting.case.scores for sitting in sittings):
                models.append(entrant.label)
                megabytes |= {entrant.label: peak} if peak else {}
        if not models or not (cases := [one.case for one in sittings if len(one.case.scores) == len(models)]):
            raise CrispenError("no image has a result of every model, so there is nothing to compare")
        for _ in overlapped(lambda case: self._score(case, models, judge), cases):
            self.advance(0.4 / len(cases))
        notes = list(judge.notes)
        if cropped := sum(case.cropped for case in cases):
            notes.append(
                f"{cropped} of the images are over {self.side} pixels a side, and were judged on their middle."
            )
        problems = [outcome.row() for outcome in self.problems]
        return Comparison(self.folder, self.scale, models, cases, megabytes, problems, notes)
