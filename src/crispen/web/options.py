"""A job's options as HTTP gives them. They are typed as on the command line."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from crispen.enlarge.job import Upscale
from crispen.errors import UsageError
from crispen.images.formats import format_named
from crispen.job import Job
from crispen.screen.geometry import parse_corners, parse_size
from crispen.screen.job import RestoreScreen

JobName = Literal["screen", "upscale"]
Models = Mapping[str, Mapping[str, str]]
"""For each job, the names on offer and what each stands for, the default first. A request can name no file."""
OWN_OPTIONS = {"screen": {"corners", "crop", "size", "tone"}, "upscale": {"scale"}}


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str | None = None
    format: str | None = None
    scale: float = 4
    corners: str | None = None
    crop: bool = True
    size: str | None = None
    tone: float = 1

    def to_job(self, name: JobName, models: Models, device: str) -> Job:
        given = self.model_dump(exclude_defaults=True).keys()
        if strays := given & set().union(*OWN_OPTIONS.values()) - OWN_OPTIONS[name]:
            raise UsageError(f"{name} has no option {min(strays)}")
        format_named(self.format)
        if (model := models[name].get(self.model or next(iter(models[name])))) is None:
            raise UsageError(f"the model must be one of {', '.join(models[name])}")
        if name == "upscale":
            return Upscale(self.scale, model, device)
        return RestoreScreen(parse_corners(self.corners), self.crop, parse_size(self.size), self.tone, model, device)


class NewJob(Options):
    """Several photos are a burst."""

    job: JobName
    photos: list[str] = Field(min_length=1, max_length=16)
