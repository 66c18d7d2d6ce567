"""A repo on the Hub: checking that it can be written, and making it match a staged folder in one commit."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from huggingface_hub import CommitInfo, CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError, RevisionNotFoundError
from huggingface_hub.utils import validate_repo_id

from poda_hf.cards.readme import README, is_users
from poda_hf.errors import PodaError
from poda_hf.hub.staging import files_in

logger = logging.getLogger(__name__)

_LOG_IN = "run `hf auth login`, or set HF_TOKEN to a token that can write"


@dataclass(frozen=True)
class Destination:
    """Making one needs neither the network nor a token."""

    repo_id: str
    public: bool = False
    revision: str | None = None
    token: str | None = field(default=None, repr=False)
    repo_type: str = "model"

    def __post_init__(self) -> None:
        try:
            validate_repo_id(self.repo_id)
        except ValueError as error:
            raise PodaError(f"{self.repo_id!r} is no repo's name; write it as user/name") from error
        if self.revision is not None and not re.fullmatch(r"\w[\w./-]*", self.revision):
            raise PodaError(f"{self.revision!r} is no branch's name")

    def resolved(self) -> Self:
        """With its owner's name, and as public as it really is. Nothing is created."""
        if not (self.token or get_token()):
            raise PodaError(f"pushing to {self.repo_id} needs a token: {_LOG_IN}")
        with self._explained():
            if "/" not in self.repo_id:
                return replace(self, repo_id=f"{self._api.whoami()['name']}/{self.repo_id}").resolved()
            info = self._info()
        if info is None:
            return self
        if not info.private:
            logger.warning("%s exists and is PUBLIC: anyone can read what is pushed to it.", self.repo_id)
        elif self.public:
            logger.warning("%s exists and stays private; its settings on the Hub change that.", self.repo_id)
        return replace(self, public=not info.private)

    def check_access(self) -> None:
        """Learns now, and not after an hour's training, that the push would be refused."""
        with self._explained():
            account, owner = self._api.whoami(), self.repo_id.split("/")[0]
            names = {party["name"].lower() for party in (account, *account.get("orgs", ()))}
            if account.get("auth", {}).get("accessToken", {}).get("role") == "read":
                raise PodaError(f"the token can only read: {_LOG_IN}")
            if self._info():
                self._api.auth_check(self.repo_id, repo_type=self.repo_type, write=True)
            elif owner.lower() not in names:
                raise PodaError(f"{account['name']} cannot create a repo under {owner}")

    def upload(self, folder: Path, *, message: str, is_ours: Callable[[str], bool]) -> CommitInfo:
        """Files of an earlier push that `folder` lacks are deleted. `is_ours` tells those from the owner's."""
        api, files = self._api, files_in(folder)
        repo: dict[str, Any] = {"repo_id": self.repo_id, "repo_type": self.repo_type}
        with self._explained():
            api.create_repo(**repo, private=not self.public, exist_ok=True)
            try:
                info = api.repo_info(**repo, revision=self.revision)
            except RevisionNotFoundError:
                api.create_branch(**repo, branch=str(self.revision), exist_ok=True)
                info = api.repo_info(**repo, revision=self.revision)
            if not (self.public or info.private):
                raise PodaError(f"{self.repo_id} has become public since it was checked; nothing was sent")
            present = [file.rfilename for file in getattr(info, "siblings", None) or ()]
            if README in present:
                self._warn_of_edits(folder / README, str(info.sha))
            stale = [name for name in present if name not in files and is_ours(name)]
            if stale:
                logger.info("Removing what an earlier push left: %s", ", ".join(stale))
            operations: list[Any] = [CommitOperationAdd(name, folder / name) for name in files]
            operations += map(CommitOperationDelete, stale)
            commit = api.create_commit(
                **repo, operations=operations, commit_message=message, revision=self.revision
            )
        logger.info("Pushed to %s, which is %s", self.repo_id, "public" if self.public else "private")
        return commit

    @property
    def _api(self) -> HfApi:
        return HfApi(token=self.token)

    def _info(self) -> Any:
        try:
            return self._api.repo_info(self.repo_id, repo_type=self.repo_type)
        except RepositoryNotFoundError:
            return None

    def _warn_of_edits(self, card: Path, commit: str) -> None:
        with TemporaryDirectory() as cache:
            theirs = Path(
                self._api.hf_hub_download(
                    self.repo_id, README, repo_type=self.repo_type, revision=commit, cache_dir=cache
                )
            )
            if is_users(theirs) and theirs.read_bytes() != card.read_bytes():
                logger.warning(
                    "Replacing the edited %s of %s. It stays in the repo's history, at commit %s.",
                    *(README, self.repo_id, commit),
                )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except PodaError:
            raise
        except Exception as error:  # The client's errors share no class: some wrap, some are its transport's.
            raise PodaError(f"cannot push to {self.repo_id}: {_reason(error)}") from error


def _reason(error: BaseException) -> str:
    while not isinstance(error, HfHubHTTPError) and isinstance(error, RuntimeError) and error.__cause__:
        error = error.__cause__
    again = "Nothing here is lost, and pushing again finishes the upload"
    if not isinstance(error, HfHubHTTPError):
        return f"{' '.join(str(error).split())[:300].rstrip('.')} ({type(error).__name__}). {again}"
    status, said = error.response.status_code, f": {error.server_message}" if error.server_message else ""
    if status == 401:
        return f"the Hub does not accept the token (401); {_LOG_IN}"
    if status == 403:
        return f"the token may not write there (403{said})"
    return f"the Hub answered {status}{said}. {again}"
