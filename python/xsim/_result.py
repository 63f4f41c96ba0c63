"""What a command gave."""

import html
import io
import json
from typing import TYPE_CHECKING, Any

from xsim import _core
from xsim._errors import InputError
from xsim._program import PROGRAM, decoded, reply_to

if TYPE_CHECKING:
    import pandas


class Result(dict[str, Any]):
    """The document of `--format json`. `str` and `bytes` give what the command prints."""

    __module__ = "xsim"

    def __init__(self, reply: _core.Reply) -> None:
        super().__init__(json.loads(reply.json or b"{}"))
        self._reply = reply

    def to_frame(self) -> "pandas.DataFrame":
        """The rows of `--format csv`. Only an empty cell is missing."""
        import pandas

        rows = self._reply.csv
        if not rows.strip():
            return pandas.DataFrame()
        frame = pandas.read_csv(io.BytesIO(rows), keep_default_na=False, na_values=[""],
                                float_precision="round_trip", encoding_errors="replace")
        # The CSV guards spreadsheets against formulas with an apostrophe.
        return frame.replace(r"^'(?=[-=+@\t\r])", "", regex=True)

    def to_html(self) -> str:
        """The page of `--html`. Raises InputError for a command that has none."""
        if not self._reply.page_kind:
            raise InputError("this result has no page; `str` gives its table")
        return decoded(reply_to(_core.Call.page(PROGRAM, self._reply)).text)

    def __bytes__(self) -> bytes:
        return self._reply.text

    def __repr__(self) -> str:
        return decoded(self._reply.text)

    def _repr_html_(self) -> str | None:
        if not self._reply.page_kind:
            return None
        # The frame keeps the page's styles and scripts apart from the notebook's.
        return (f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(self.to_html())}" '
                'title="xsim" style="width: 100%; height: 720px; border: 0"></iframe>')
