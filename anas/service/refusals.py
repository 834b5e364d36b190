"""Bad requests as {"detail": one message}. FastAPI's own form echoes the input, however large or broken."""

from collections.abc import Mapping
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

FAULTS_NAMED = 3


async def explain_invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    faults = error.errors()
    first = faults[0]
    if first["type"] == "json_invalid":
        return _refusal(400, f"The body is not JSON: {first['ctx']['error']} (character {first['loc'][1]}).")
    more = f"; and {len(faults) - FAULTS_NAMED:,} more" if len(faults) > FAULTS_NAMED else ""
    return _refusal(422, f"{'; '.join(map(_describe, faults[:FAULTS_NAMED]))}{more}.")


async def explain_unreadable(request: Request, error: HTTPException) -> JSONResponse:
    """FastAPI drops the reason when a body is not UTF-8, or is nested too deeply."""
    return _refusal(400, f"The body cannot be read as JSON: {error.__cause__ or error.detail}.")


def _describe(fault: Mapping[str, Any]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"][1:])
    return f"{''.join(steps).removeprefix('.')[:80] or 'body'}: {fault['msg']}"


def _refusal(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, status)
