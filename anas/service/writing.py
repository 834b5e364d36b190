"""The routes that change an index. They exist only where the service has a token."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from fastapi import APIRouter, HTTPException

from anas.index.index import Index
from anas.service.routes import new_router
from anas.service.schemas import AddReply, AddRequest, RemoveReply, RemoveRequest


def writing_routes(index: Index) -> APIRouter:
    router = new_router()
    # Writers wait for each other anyway, and must not take the threads of queries.
    pool = ThreadPoolExecutor(1)

    @router.post("/add")
    async def add(request: AddRequest) -> AddReply:
        """Add texts to the index, or update those of known ids. They are on disk when the reply comes."""
        items = request.texts
        ids = [item.id for item in items if item.id is not None]
        groups = [item.group for item in items]
        names = {frozenset(item.columns) for item in items}
        if 0 < len(ids) < len(items) or len(names) > 1 or len({group is None for group in groups}) > 1:
            raise HTTPException(422, "texts: all must have the same keys, and the same columns.")
        change = partial(
            index.add,
            [item.text for item in items],
            ids=ids or None,
            groups=None if None in groups else groups,
            columns={name: [item.columns[name] for item in items] for name in sorted(*names)},
            force=request.force,
        )
        return await asyncio.wrap_future(pool.submit(lambda: AddReply(ids=change(), indexed=len(index))))

    @router.post("/remove")
    async def remove(request: RemoveRequest) -> RemoveReply:
        """Erase texts from the index's files."""
        done = pool.submit(lambda: RemoveReply(removed=index.remove(request.ids), indexed=len(index)))
        return await asyncio.wrap_future(done)

    return router
