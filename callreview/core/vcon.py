"""The parts of a vCon (IETF draft) that say who called and hold what was said."""

import base64
from pathlib import Path

import msgspec

from callreview.core.errors import UnreadableError

LARGEST_MB = 500


class Party(msgspec.Struct):
    tel: str | None = None
    name: str | None = None
    role: str | None = None


class Dialog(msgspec.Struct):
    type: str = ""
    start: str | None = None
    parties: int | list[int | list[int] | None] | None = None
    originator: int | None = None
    body: str | dict | list | None = None
    encoding: str | None = None
    url: str | None = None

    @property
    def first_party(self) -> int | None:
        """Who began it: unless it says otherwise, the first that it lists."""
        listed = self.parties[0] if isinstance(self.parties, list) and self.parties else self.parties
        first = listed[0] if isinstance(listed, list) and listed else listed
        return self.originator if self.originator is not None else first if isinstance(first, int) else None

    def content(self) -> bytes:
        if not isinstance(self.body, str):
            raise UnreadableError(
                "the vCon only points to its content, and links are not followed" if self.url else "the vCon is empty"
            )
        try:
            return (
                base64.urlsafe_b64decode(f"{self.body}==") if "base64" in (self.encoding or "") else self.body.encode()
            )
        except ValueError as error:
            raise UnreadableError("the vCon's content is damaged") from error


class Vcon(msgspec.Struct):
    dialog: list[Dialog]
    uuid: str | None = None
    parties: list[Party] = []

    def of_type(self, kind: str) -> list[Dialog]:
        return [dialog for dialog in self.dialog if dialog.type == kind]

    def party(self, index: int | None) -> Party | None:
        return self.parties[index] if index is not None and 0 <= index < len(self.parties) else None


def read_vcon(path: Path) -> Vcon:
    try:
        if path.stat().st_size > LARGEST_MB << 20:
            raise UnreadableError(f"larger than the limit of {LARGEST_MB} MB for a vCon")
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Vcon)
    except OSError as error:
        raise UnreadableError(error.strerror) from error
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise UnreadableError(f"not a plain vCon; signed and encrypted ones cannot be read ({error})") from error
