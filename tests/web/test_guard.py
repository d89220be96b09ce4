"""Only this launch's own page gets in."""

import http.client
import re
import socket
from urllib.parse import urlsplit

import httpx
import pytest

from tocluster.web.guard import MOST_UPLOAD_BYTES


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.address, trust_env=False, timeout=30) as client:
        yield client


def test_the_page_comes_with_a_strict_policy(client, server):
    response = client.get("")
    assert server.address.startswith("http://127.0.0.1:") and response.status_code == 200
    policy = response.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy and "http" not in policy
    assert response.headers["cache-control"] == "no-store"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, headers):
    assert client.post("uploads", content=b"a,b").status_code == 200
    assert client.post("uploads", content=b"a,b", headers=headers).status_code == 403
    assert client.get("", headers=headers).status_code == 403


@pytest.mark.parametrize("path", ["/", "/static/app.js", "/wrong/", "/wrong/uploads", "/é/"])
def test_a_missing_or_wrong_token_is_refused(client, server, path):
    address = urlsplit(server.address)
    response = client.get(f"http://{address.netloc}{path}")
    assert response.status_code == 403 and address.path.strip("/") not in response.text


def test_an_oversized_upload_is_refused_before_it_is_sent(server):
    address = urlsplit(server.address)
    connection = http.client.HTTPConnection(address.netloc, timeout=60)
    length = {"Content-Length": str(2 * MOST_UPLOAD_BYTES)}
    connection.request("POST", address.path + "uploads", headers=length)
    response = connection.getresponse()
    assert response.status == 413 and b"256 MB" in response.read()
    connection.close()


def test_an_upload_of_unstated_length_is_refused(client):
    assert client.post("uploads", content=iter([b"a,b"])).status_code == 411


def test_an_upload_never_reaches_the_disk(client, server):
    rows = "".join(f"{i % 997 / 7},{i % 991 / 3}\n" for i in range(100_000))
    key = client.post("uploads", content="a,b\n" + rows, headers={"File-Name": "big.csv"}).text
    assert "100,000 rows" in client.get("analyse", params={"file": key}).text
    assert not list(server.scratch.iterdir())


def test_an_entry_cannot_name_a_file_on_disk(client, fixtures):
    path = str(fixtures / "inputs" / "clean.csv")
    for page, entry in ("analyse", "file"), ("apply", "model"):
        response = client.post(page, params={entry: path})
        assert response.status_code == 422 and "no longer in memory" in response.text


def test_a_figure_can_run_no_script(client):
    address = re.search(r'src="(pictures/\w+)"', client.get("plan").text)[1]
    policy = client.get(address).headers["content-security-policy"]
    assert "default-src 'none'" in policy and "sandbox" in policy and "script" not in policy


def test_a_busy_port_gets_a_message(cli):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        ran = cli("app", "--no-browser", "--port", busy.getsockname()[1])
    assert ran.status == 2 and "Cannot listen on port" in ran.err
