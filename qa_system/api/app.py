"""The FastAPI app (docs/api.md)."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI
from fastapi_swagger import patch_fastapi

from qa_system.api import asking, extracting, health, media, queue, records, suggestions, tickets
from qa_system.api.errors import ERRORS, handle_errors
from qa_system.api.guard import Guard
from qa_system.api.metrics import Metrics
from qa_system.system import QASystem

_ROUTERS = (
    asking.router,
    media.router,
    suggestions.router,
    tickets.router,
    records.router,
    extracting.router,
    queue.router,
    health.router,
)


def create_app(qa: QASystem) -> FastAPI:
    """On starting, the app makes the token if there is none, and loads the models and the queue."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        qa.access.token  # noqa: B018
        qa.follow()
        yield

    app = FastAPI(
        title="agriqa",
        version="1",
        summary="Answers farmers' questions from an extension service's archive, or says that it does not know.",
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's own documentation pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
    )
    patch_fastapi(
        app, redirect_from_root_to_docs=False, title="agriqa API", swagger_ui_parameters={"validatorUrl": None}
    )
    app.state.qa, app.state.metrics = qa, Metrics(qa)
    api = APIRouter(responses=ERRORS, redirect_slashes=False)
    for router in _ROUTERS:
        api.include_router(router)
    app.include_router(api)
    # A page mounted at the root would otherwise take the API's 404 and 405.
    app.add_route("/v1/{unknown:path}", api, include_in_schema=False)  # type: ignore[arg-type]
    app.add_middleware(Guard, qa, app.state.metrics)
    handle_errors(app)
    return app
