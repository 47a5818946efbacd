"""Run every entrant on every image, and score the results."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from crispen.batch.inputs import Input, find_inputs
from crispen.batch.outcome import Outcome, failure
from crispen.batch.survey import overlapped, survey
from crispen.enlarge.job import Upscale
from crispen.errors import CrispenError, UsageError
from crispen.evaluate.comparison import PICTURES, RECORD, VOTES, Case, Comparison, Scores, picture_file
from crispen.evaluate.entrants import Booth, Entrant
from crispen.evaluate.judge import Judge
from crispen.evaluate.metrics import bicubic
from crispen.evaluate.naming import find_partners
from crispen.evaluate.original import Original, read_original
from crispen.images.view import encoded, view_file
from crispen.reports import claim_folder, write_file
from crispen.runtime.tiling import Advance, ignore_progress

ENLARGING_SHARE = 0.6  # of the progress bar; the rest is scoring


@dataclass(frozen=True)
class Sitting:
    """A case in the making. Its pictures lie in `draft` until the comparison is whole."""

    path: Path
    original: Original
    case: Case
    draft: Path

    def file(self, which: int | str) -> Path:
        return picture_file(self.draft, self.case, which)

    def take(self, file: Path | None, which: int | str, scale: int, what: str) -> None:
        if file is None:
            raise CrispenError(f"it has no {what}")
        write_file(self.file(which), encoded(self.original.partner(file, scale)))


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

    def _inputs(self, overwrite: bool) -> list[Input]:
        others = [path for path in (self.truth, *(entrant.results for entrant in self.entrants)) if path]
        for path in (self.images, *others):
            if not path.exists():
                raise UsageError(f"{path} does not exist")
            if path.resolve().is_relative_to(self.folder.resolve()):
                raise UsageError(f"{path} lies inside {self.folder}; give the comparison a folder of its own")
        if (self.folder / VOTES).exists():
            raise UsageError(f"{self.folder / VOTES} is a study, which is never replaced; give a new folder")
        claim_folder(self.folder, "compare", overwrite)
        inputs, failures = find_inputs([self.images], Upscale.name, self.folder, follow_links=True)
        for outcome in failures:
            self._problem(outcome)
        inner = [path.resolve() for path in others if self.images.resolve() in path.resolve().parents]
        return [item for item in inputs if not any(map(item.path.resolve().is_relative_to, inner))]

    def _partners(self, inputs: Sequence[Input], folder: Path) -> dict[Path, Path]:
        found = find_partners(inputs, folder)
        for path, why in found.strays.items():
            self._problem(Outcome(path, error=why))
        return found.files

    def _seated(self, inputs: list[Input], draft: Path) -> list[Sitting]:
        reduces = self.truth is not None and self.truth.resolve() == self.images.resolve()
        truths = self._partners(inputs, self.truth) if self.truth and not reduces else {}
        places = {item.path: (number, item) for number, item in enumerate(inputs)}

        def seat(path: Path) -> Sitting:
            (number, item), (original, given) = places[path], read_original(path, self.side)
            if reduces:
                height, width = (length // self.scale * self.scale for length in original.shape)
                if not height * width:
                    raise CrispenError(f"it is too small to reduce {self.scale} times")
                given, truths[path] = bicubic(given[:height, :width], 1 / self.scale), path
                original = replace(original, shape=given.shape[:2])
            part = original.middle(given)
            size = (self.scale * part.shape[1], self.scale * len(part))
            case = Case(number, item.place.as_posix(), item.source, size, part.shape != given.shape)
            sitting = Sitting(path, original, case, draft)
            if self.truth:
                sitting.take(truths.get(path), "truth", self.scale, f"true image in {self.truth}")
            write_file(sitting.file("input"), encoded(part))
            return sitting

        return [sitting for _, sitting in survey(inputs, seat, self._problem)]

    def _each(self, sittings: list[Sitting], label: str, make: Callable[[Sitting], Scores | None]) -> None:
        for sitting in sittings:
            try:
                sitting.case.scores[label] = make(sitting) or {}
            except (CrispenError, MemoryError, RuntimeError) as error:
                outcome = failure(sitting.path, error)
                self._problem(replace(outcome, error=f"{label}: {outcome.error}"))
            self.advance(ENLARGING_SHARE / len(sittings) / len(self.entrants))

    def _enter(self, entrant: Entrant, place: int, inputs: list[Input], sittings: list[Sitting]) -> float | None:
        """Puts its results in `place`, and returns its peak megabytes."""
        if entrant.results:
            files, what = self._partners(inputs, entrant.results), f"result in {entrant.results}"
            self._each(sittings, entrant.label, lambda one: one.take(files.get(one.path), place, self.scale, what))
            return None
        with Booth(Upscale(self.scale, entrant.name, self.device)) as booth:
            try:
                booth.load()
            except CrispenError as error:
                self._problem(failure(Path(entrant.name), error))
                return None
            self._each(
                sittings, entrant.label, lambda one: {"seconds": booth.enlarge(one.file("input"), one.file(place))}
            )
            return round(booth.megabytes)

    def _score(self, sitting: Sitting, models: list[str], judge: Judge) -> None:
        given, truth = view_file(sitting.file("input")), view_file(sitting.file("truth")) if self.truth else None
        for place, model in enumerate(models):
            scores = judge.scores(view_file(sitting.file(place)), given, truth, self.scale) | sitting.case.scores[model]
            sitting.case.scores[model] = {name: round(value, 5) for name, value in scores.items()}

    def _notes(self, sittings: list[Sitting]) -> list[str]:
        counts = {
            f"Judged on their middle, being over {self.side} pixels a side": sum(one.case.cropped for one in sittings),
            "Stretched from a small part of 16 bits": sum(bool(one.original.stretch) for one in sittings),
        }
        return [f"{what}: {count} of the images." for what, count in counts.items() if count]

    def run(self, judge: Judge, overwrite: bool = False) -> Comparison:
        """An image that any model lacks counts for none, since means over different images would mislead."""
        inputs, models, megabytes = self._inputs(overwrite), list[str](), dict[str, float]()
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=self.folder) as draft:
            sittings = self._seated(inputs, Path(draft))
            for entrant in self.entrants if sittings else []:
                peak = self._enter(entrant, len(models), inputs, sittings)
                if any(entrant.label in sitting.case.scores for sitting in sittings):
                    models.append(entrant.label)
                    megabytes |= {entrant.label: peak} if peak else {}
            if not models or not (whole := [one for one in sittings if len(one.case.scores) == len(models)]):
                raise CrispenError("no image has a result of every model, so there is nothing to compare")
            for _ in overlapped(lambda sitting: self._score(sitting, models, judge), whole):
                self.advance((1 - ENLARGING_SHARE) / len(whole))
            (self.folder / RECORD).unlink(missing_ok=True)
            shutil.rmtree(self.folder / PICTURES, ignore_errors=True)
            Path(draft, PICTURES).rename(self.folder / PICTURES)
        cases, problems = [sitting.case for sitting in whole], [outcome.row() for outcome in self.problems]
        return Comparison(self.folder, self.scale, models, cases, megabytes, problems, judge.notes + self._notes(whole))
