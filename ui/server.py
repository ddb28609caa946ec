"""The API and the pages on one port."""

import ctypes
import gc
import os
import platform
import socket
import sys

import uvicorn
from fastapi import FastAPI

from qa_system import InputError, QASystem
from qa_system.api import create_app
from ui.chat import mount_chat
from ui.desk import mount_desk

_SWITCH_SECONDS = 0.0005
_M_ARENA_MAX = -8


def create_site(qa: QASystem) -> FastAPI:
    site = create_app(qa)
    mount_desk(site, qa)
    mount_chat(site, qa)
    return site


def serve(qa: QASystem, host: str, port: int) -> None:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another with --host or --port."
        ) from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        _share_heaps()
        qa.follow()
        site = create_site(qa)
        _keep_responsive()
        print(_directions(qa, host, listener.getsockname()[1]), file=sys.stderr, flush=True)
        uvicorn.Server(uvicorn.Config(site, log_level="warning")).run([listener])


def _share_heaps() -> None:
    """glibc would give each thread a heap that keeps its largest size, though the GIL lets few allocate at once."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _keep_responsive() -> None:
    """Settings of the whole process, which keep one thread from holding up the asks in the others."""
    # An ask gives up the GIL for each row and each network. Beside a busy thread it waits this long each time.
    sys.setswitchinterval(_SWITCH_SECONDS)
    # A full collection stops every thread while it walks all that has been loaded, little of which is ever freed.
    gc.collect()
    gc.freeze()
    # Gradio asks for the backend in the event loop, and Matplotlib would import all of pyplot there to choose one.
    os.environ.setdefault("MPLBACKEND", "agg")


def _directions(qa: QASystem, host: str, port: int) -> str:
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    token = f"the token in {qa.access.token_file}" if qa.access.token_file else "AGRIQA_TOKEN"
    return f"Chat and API at {url}\nReview desk at {url}/desk/ (log in with {token})"
