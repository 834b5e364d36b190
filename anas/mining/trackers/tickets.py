"""An export's tickets by id, and the ticket that a link means."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from anas.data.tables.cells import plain_name
from anas.data.texts import PROJECT_NUMBER_NAMES, TextTable
from anas.mining.trackers.cells import TicketReference, reference
from anas.mining.trackers.tracker_export import TrackerExport

log = logging.getLogger(__name__)

ADDRESS_NAMES = ("htmlurl", "weburl", "url")
PROJECT_NAMES = ("projectid", "project", "repositoryurl", "repository", "repo")


@dataclass(frozen=True)
class Ticket:
    id: str  # As the export spells it.
    text: str  # May be empty.


class Tickets:
    def __init__(self, export: TrackerExport, id_name: str | None) -> None:
        """`id_name` is one of `export.ids`; None takes each page's own id column."""
        rows = [row for page in export.pages for row in _identified(page, id_name)]
        self._projects = {key.project for key, _ in rows}
        self.keys: list[TicketReference] = []  # For each row of the export.
        self.by_key: dict[TicketReference, Ticket] = {}
        for number, (key, ticket) in enumerate(rows, 1):
            if not key.id:
                key = TicketReference(f"row {number}")
                ticket = Ticket(f"row {number}", ticket.text)
            elif len(self._projects) > 1 and not reference(ticket.id).project:
                ticket = Ticket(str(key), ticket.text)
            self.keys.append(key)
            if ticket.text or key not in self.by_key:
                self.by_key[key] = ticket
        self._by_id = defaultdict(list)
        for key in self.by_key:
            self._by_id[key.id].append(key)
        if repeats := len(rows) - len(self.by_key):
            log.info(f"Rows that repeat an id: {repeats:,}. A ticket has its last text and all of its links.")

    def resolve(self, link: TicketReference, origin: TicketReference | None = None) -> TicketReference:
        """The key of the ticket meant, or one outside the export. A bare id is in `origin`'s project."""
        namesakes = self._by_id.get(link.id, [])
        if self._projects == {""}:
            return TicketReference(link.id)
        if project := link.project or (origin.project if origin else ""):
            # owner/project#12 leaves out the host.
            namesakes = [key for key in namesakes if f"/{key.project}".endswith(f"/{project}")]
        return namesakes[0] if len(namesakes) == 1 else TicketReference(link.id, project)


def _identified(page: TextTable, id_name: str | None) -> Iterator[tuple[TicketReference, Ticket]]:
    names = list(map(plain_name, page.names))
    column = names.index(id_name) if id_name in names else page.id_column
    # GitHub and GitLab number each project's tickets from 1.
    per_project = column is not None and names[column] in PROJECT_NUMBER_NAMES
    addresses = [names.index(name) for name in ADDRESS_NAMES if name in names and per_project]
    projects = [names.index(name) for name in PROJECT_NAMES if name in names and per_project]
    for cells, text in zip(page.cells, page.texts, strict=True):
        id = "" if column is None else cells[column].strip()
        key = reference(id)
        spellings = [key, *(reference(cells[i]) for i in addresses)]
        spellings += [TicketReference(key.id, cells[i].strip().casefold()) for i in projects]
        yield next((each for each in spellings if each.project and each.id == key.id), key), Ticket(id, text)
