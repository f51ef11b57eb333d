"""Single sign-on through OpenID Connect. The provider vouches for an email; only a member's gets in."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration
from authlib.integrations.base_client.async_app import AsyncOAuth2Mixin
from authlib.integrations.base_client.async_openid import AsyncOpenIDMixin
from authlib.integrations.httpx_client import AsyncOAuth2Client

from wakelog.access.secrets import hashed
from wakelog.model.problems import NotFound, Unauthenticated, Unavailable
from wakelog.storage.store import Store


class _Client(AsyncOAuth2Mixin[Any], AsyncOpenIDMixin, BaseApp[Any]):
    client_cls = AsyncOAuth2Client


class Provider:
    """Get it with `store.part(Provider)`. The browser keeps the secret `attempt` between the two steps."""

    def __init__(self, store: Store) -> None:
        if (oidc := store.settings.oidc) is None:
            raise NotFound("Single sign-on is not set up on this server.")
        self._client = _Client(
            FrameworkIntegration("wakelog"),
            client_id=oidc.client_id,
            client_secret=oidc.client_secret,
            server_metadata_url=f"{oidc.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "timeout": 10},
        )

    async def address(self, attempt: str, callback: str) -> str:
        """Where to send the browser."""
        values = {name: _derived(attempt, name) for name in ("state", "nonce", "code_verifier")}
        with _refusals():
            return str((await self._client.create_authorization_url(callback, **values))["url"])

    async def email(self, attempt: str, callback: str, state: str, code: str) -> str:
        if not attempt or state != _derived(attempt, "state"):
            raise Unauthenticated("This sign-in did not start in this browser, or took too long. Try again.")
        with _refusals():
            verifier = _derived(attempt, "code_verifier")
            token = await self._client.fetch_access_token(callback, code=code, code_verifier=verifier)
            claims: dict[str, Any] = (
                await self._client.parse_id_token(token, _derived(attempt, "nonce")) or {}
            )
        # Microsoft Entra says the same with `xms_edov`.
        if "email" not in claims or claims.get("email_verified", claims.get("xms_edov")) is not True:
            raise Unauthenticated("The provider's ID token holds no verified email.")
        return str(claims["email"])


def _derived(attempt: str, name: str) -> str:
    return hashed(f"{name} {attempt}").hex()


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except AuthlibBaseError as error:
        raise Unauthenticated(f"Single sign-on failed: {error}") from None
    except (httpx2.HTTPError, ValueError) as error:
        raise Unavailable(f"The sign-on provider gave no usable answer: {error}") from None
