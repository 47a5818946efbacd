"""`crispen serve`: the page, and the HTTP API behind it."""

import asyncio
import json
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse, HTMLResponse
from starlette.background import BackgroundTask

from crispen.errors import CrispenError, UsageError
from crispen.images.header import read_header
from crispen.reports import render
from crispen.web import downloads
from crispen.web.desk import Desk, Order, Photo
from crispen.web.options import JobName, Models, NewJob, Options
from crispen.web.server import new_app

MOST_UPLOAD_BYTES = 200_000_000
LEAST_FREE_BYTES = 500_000_000
SHOWN_BY_BROWSERS = (".png", ".jpg", ".webp", ".gif")
routes = APIRouter()


def make_app(models: Models, device: str = "auto") -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.desk, app.state.models, app.state.device = Desk(), models, device
        try:
            yield
        finally:
            app.state.desk.close()

    app = new_app(lifespan=lifespan)
    app.include_router(routes)
    return app


async def _desk(request: Request) -> Desk:
    return request.app.state.desk


TheDesk = Annotated[Desk, Depends(_desk)]


def _find[T](things: dict[str, T], id: str) -> T:
    if id not in things:
        raise HTTPException(404, "there is no such photo or job; it may have been removed")
    return things[id]


def _finished(desk: Desk, id: str) -> downloads.Finished:
    order = _find(desk.orders, id)
    if order.result is None:
        raise HTTPException(409, "the job has no result")
    return order, order.result


async def _queued[T](desk: Desk, work: Callable[..., T], *arguments: Any) -> T:
    return await asyncio.wrap_future(desk.errands.submit(work, *arguments))


async def _receive(request: Request, desk: Desk, name: str) -> Photo:
    too_large = HTTPException(413, f"the file is over {MOST_UPLOAD_BYTES // 10**6} MB, the limit for an upload")
    if int(request.headers.get("content-length", 0)) > MOST_UPLOAD_BYTES:
        raise too_large
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise UsageError("send the file itself as the body, not a form")
    if shutil.disk_usage(desk.folder).free < LEAST_FREE_BYTES:
        raise HTTPException(507, "the server's disk is nearly full; remove some photos")
    path = desk.new_path()
    try:
        with path.open("wb") as file:
            async for chunk in request.stream():
                if file.write(chunk) and file.tell() > MOST_UPLOAD_BYTES:
                    raise too_large
        desk.photos[path.name] = Photo(name, await asyncio.to_thread(read_header, path))
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return desk.photos[path.name]


async def _wait(order: Order, seconds: float) -> None:
    await asyncio.wait([asyncio.wrap_future(order.future)], timeout=seconds)


@routes.get("/", include_in_schema=False)
async def page(request: Request) -> HTMLResponse:
    models = {job: list(names) for job, names in request.app.state.models.items()}
    return HTMLResponse(render("app.html", models=models))


@routes.post("/api/photos", status_code=201)
async def add_photo(request: Request, desk: TheDesk, name: str = "photo") -> dict[str, Any]:
    """The body is the image file."""
    header = (await _receive(request, desk, name)).header
    return {"id": header.path.name, "width": header.shape.width, "height": header.shape.height}


@routes.get("/api/photos/{id}")
async def show_photo(id: str, desk: TheDesk) -> Response:
    """The photo upright, in a format that any browser shows."""
    content, kind = await _queued(desk, downloads.preview, _find(desk.photos, id).header.path)
    return Response(content, media_type=kind, headers={"Cache-Control": "private, max-age=3600"})


@routes.delete("/api/photos/{id}", status_code=204)
async def remove_photo(id: str, desk: TheDesk) -> None:
    """With all its jobs."""
    desk.remove(_find(desk.photos, id))


@routes.post("/api/jobs", status_code=202)
async def add_job(new: NewJob, request: Request, desk: TheDesk) -> dict[str, Any]:
    if len(new.photos) > 1 and new.job != "screen":
        raise UsageError("only screen merges several photos")
    job = new.to_job(new.job, request.app.state.models, request.app.state.device)
    return desk.order([_find(desk.photos, id) for id in new.photos], job, new.format).status()


@routes.get("/api/jobs/{id}")
async def job_status(id: str, desk: TheDesk, wait: Annotated[float, Query(ge=0, le=60)] = 0) -> dict[str, Any]:
    """Answers when the job ends, or after `wait` seconds."""
    await _wait(_find(desk.orders, id), wait)
    return _find(desk.orders, id).status()


@routes.delete("/api/jobs/{id}", status_code=204)
async def cancel_job(id: str, desk: TheDesk) -> None:
    desk.cancel(_find(desk.orders, id))


@routes.get("/api/jobs/{id}/{part}")
async def job_picture(id: str, part: Literal["result", "before", "after"], desk: TheDesk) -> Response:
    """`result` is the file. `before` and `after` line up, and are for showing."""
    order, result = _finished(desk, id)
    if part == "result" or (part == "after" and result.suffix in SHOWN_BY_BROWSERS):
        return FileResponse(result, filename=order.file_name(result) if part == "result" else None)
    content, kind = await (
        _queued(desk, downloads.before, order, result) if part == "before" else _queued(desk, downloads.preview, result)
    )
    return Response(content, media_type=kind)


@routes.get("/api/results.{kind}")
async def bundle(kind: Literal["zip", "pdf"], jobs: str, desk: TheDesk) -> FileResponse:
    """`jobs` are ids, separated by commas."""
    finished, path = [_finished(desk, id) for id in jobs.split(",")], desk.new_path()
    await _queued(desk, downloads.write_zip if kind == "zip" else downloads.write_pdf, finished, path)
    return FileResponse(path, filename=f"crispen.{kind}", background=BackgroundTask(Path.unlink, path))


@routes.post("/api/{name}")
async def at_once(name: JobName, options: Annotated[Options, Query()], request: Request, desk: TheDesk) -> Response:
    """The body is the image file, and the answer the result. Nothing is kept."""
    job = options.to_job(name, request.app.state.models, request.app.state.device)
    photo = await _receive(request, desk, "photo")
    try:
        order = desk.order([photo], job, options.format)
        while not order.future.done():
            await _wait(order, 0.5)
            if await request.is_disconnected():
                raise CrispenError("the client has gone")
        if order.result is None:
            raise CrispenError(order.status()["error"])
    except BaseException:
        desk.remove(photo)
        raise
    headers = {"Crispen-Job": json.dumps(order.status())}
    return FileResponse(order.result, headers=headers, background=BackgroundTask(desk.remove, photo))
