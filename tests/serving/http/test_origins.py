import pytest

from league.serving.http.settings import ServiceSettings
from league_base.errors import InputError

APP, OTHER = "https://app.example", "https://app.example.org"
ALLOWED = "access-control-allow-origin"
QUESTION = {"simulations": 2}
# What browsers send: to a secure address, to another port of it, and over plain HTTP.
SITES = [{"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {}]


def preflight(client, origin, headers="authorization,content-type"):
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": headers}
    return client.options("/v1/advice", headers={"Origin": origin} | asked)


@pytest.mark.parametrize("access", [{}, {"no_token": True}, {"token": "sesame"}])
@pytest.mark.parametrize("named", [[], [APP]])
def test_only_a_named_origin_may_call(start, access, named):
    client = start(allow_origins=named, follow_seconds=0, **access)
    token = {"Authorization": "Bearer sesame"}
    for origin in APP, OTHER, "http://app.example", "http://127.0.0.1:1", "null":
        expected = (200, origin) if origin in named else (403, None)
        for site in SITES:
            headers = {"Origin": origin} | site | token
            for reply in (
                client.post("/v1/advice", json=QUESTION, headers=headers),
                client.post("/v1/advice/stream", json=QUESTION, headers=headers),
                client.get("/metrics", headers=headers),
            ):
                assert (reply.status_code, reply.headers.get(ALLOWED)) == expected
        assert preflight(client, origin).headers.get(ALLOWED) == expected[1]
    assert not preflight(client, APP, "league-page").is_success
    assert client.get("/v1/leagues", headers=SITES[0] | token).status_code == 403
    behind_a_proxy = {"Origin": "http://lab", "League-Page": "1"}
    for own in {}, {"Origin": client.url}, {"Sec-Fetch-Site": "same-origin"}, behind_a_proxy:
        assert client.post("/v1/advice", json=QUESTION, headers=own | token).status_code == 200


def test_a_named_origin_can_read_refusals_and_still_needs_the_token(start):
    client = start(allow_origins=[APP], token="sesame", follow_seconds=0)
    reply = client.post("/v1/advice", json=QUESTION, headers={"Origin": APP})
    assert (reply.status_code, reply.headers[ALLOWED]) == (401, APP)
    assert reply.headers["access-control-expose-headers"] == "Retry-After"


def test_an_origin_is_spelled_as_browsers_send_it():
    urls = {
        "HTTPS://App.Example:443/": APP,
        " http://localhost:5173": "http://localhost:5173",
        "http://[::1]:80": "http://[::1]",
        "https://bücher.example": "https://xn--bcher-kva.example",
    }
    assert ServiceSettings(allow_origins=list(urls)).allow_origins == tuple(urls.values())
    assert ServiceSettings(allow_origins=APP).allow_origins == (APP,)
    for url in "*", "null", "", "localhost:3000", "https://*.example", "http://a:b", "file:///a":
        with pytest.raises(InputError, match="is not an origin"):
            ServiceSettings(allow_origins=[url])
    with pytest.raises(InputError, match=f"give {APP}$"):
        ServiceSettings(allow_origins=[f"{APP}/play"])
