"""Pictures full screen, one by one, for a camera to photograph."""

from collections.abc import Sequence
from pathlib import Path

from fastapi import FastAPI, HTTPException, Response
from fastapi.responses import HTMLResponse

from crispen.images.view import encoded, view_file
from crispen.reports import render
from crispen.web.server import new_app


def slideshow(files: Sequence[Path], seconds: float) -> FastAPI:
    app = new_app()

    @app.get("/")
    def page() -> HTMLResponse:
        return HTMLResponse(render("slideshow.html", count=len(files), seconds=seconds))

    @app.get("/pictures/{number}")
    def picture(number: int) -> Response:
        """Exactly the pixels that `capture align` will take for the truth, whatever the file's format."""
        if not 0 <= number < len(files):
            raise HTTPException(404, "there is no such picture")
        return Response(encoded(view_file(files[number])), media_type="image/png")

    return app
