"""The error that users are meant to read."""


class SceneParsingError(Exception):
    """Something that the user can put right. The message is one line: the cause, then the remedy."""


def first_line(error: BaseException) -> str:
    """The gist of another library's error, to quote in ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
