"""`crispen study`: the raters' page. Nothing that it serves names a model or a file, or tells how the vote stands."""

from typing import Annotated, Any, Literal

from fastapi import Body, FastAPI, HTTPException, Response
from fastapi.responses import HTMLResponse

from crispen.evaluate.study import Rater, Study
from crispen.reports import render
from crispen.web.server import new_app


def ballot(study: Study) -> FastAPI:
    app = new_app()

    def known(token: str) -> Rater:
        if (rater := study.rater(token)) is None:
            raise HTTPException(404, "there is no such rater")
        return rater

    def standing(rater: Rater) -> dict[str, Any]:
        left, total = study.remaining(rater), len(study.cases)
        upcoming = {"image": left[0].number, "size": left[0].size} if left else None
        return {"token": rater.token, "name": rater.name, "done": total - len(left), "total": total, "next": upcoming}

    @app.get("/")
    def page() -> HTMLResponse:
        return HTMLResponse(render("ballot.html", choices=len(study.comparison.models), total=len(study.cases)))

    @app.post("/api/raters")
    def join(name: Annotated[str, Body(embed=True)]) -> dict[str, Any]:
        return standing(study.join(name))

    @app.get("/api/raters/{token}/{image}/{place}")
    def picture(token: str, image: int, place: int | Literal["input"]) -> Response:
        """Not as a file, whose date would tell the order in which the models ran."""
        content = study.picture(known(token), image, None if place == "input" else place)
        return Response(content, media_type="image/png")

    @app.put("/api/raters/{token}/{image}")
    def vote(token: str, image: int, place: Annotated[int, Body(embed=True)]) -> dict[str, Any]:
        study.vote(rater := known(token), image, place)
        return standing(rater)

    return app
