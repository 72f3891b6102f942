"""What the server refuses. Every request goes to the test's own server on loopback."""

DECISION = {"word": "cat", "neighbor": "dog", "decision": "accept"}


def test_only_its_own_names_are_answered(client):
    port = client.base_url.port
    for host in ("other.test", f"other.test:{port}", "localhost.other.test", f"localhost:{port}@other.test"):
        for path in ("/", "/static/main.js", "/api/models"):
            assert client.get(path, headers={"Host": host}).status_code == 403
    for host in (f"LOCALHOST:{port}", f"[::1]:{port}", "[::1]", "127.0.0.1"):
        assert client.get("/", headers={"Host": host}).status_code == 200


def test_another_site_can_link_to_the_page_and_do_nothing_else(client, review_file):
    for headers in (
        {"Origin": "http://other.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert client.post("/api/decide", json=DECISION, headers=headers).status_code == 403
        assert client.get("/api/models", headers=headers).status_code == 403
        assert client.get("/", headers=headers).status_code == 200
    assert not review_file.exists()
    own = {"Origin": str(client.base_url).rstrip("/"), "Sec-Fetch-Site": "same-origin"}
    assert client.post("/api/decide", json=DECISION, headers=own).status_code == 200


def test_a_write_is_a_small_json_post(client, review_file):
    as_json = {"Content-Type": "application/json"}
    assert client.get("/api/decide", params=DECISION).status_code == 405
    assert client.post("/api/decide", data=DECISION).status_code == 415
    assert client.post("/api/decide", json=DECISION | {"word": "a" * 40_000}).status_code == 413
    assert client.post("/api/decide", content=iter([b"{}"]), headers=as_json).status_code == 413
    half_a_character = rb'{"word": "\ud800", "neighbor": "dog", "decision": "accept"}'
    for body in (b"", b"{", b"[]", b"\xff", half_a_character):
        assert client.post("/api/decide", content=body, headers=as_json).status_code == 400
    assert client.post("/api/decide", json=DECISION | {"decision": "maybe"}).status_code == 400
    assert not review_file.exists()


def test_no_file_but_its_assets_is_served(client, model):
    for path in ("..%2Fapp.py", "%2e%2e/app.py", "..%5Capp.py", str(model / "wordkin.json"), "main.js%00"):
        assert client.get(f"/static/{path}").status_code == 404
    assert client.get("/docs").status_code == 404
    script = client.get("/static/main.js")
    assert script.headers["content-type"].startswith("text/javascript")
    assert "default-src 'self'" in script.headers["content-security-policy"]


def test_a_browser_may_keep_the_icon_and_nothing_else(client):
    assert client.get("/static/icon.svg").headers["cache-control"].startswith("max-age=")
    for path in ("/", "/static/main.js", "/api/models"):
        assert client.get(path).headers["cache-control"] == "no-store"


def test_without_the_token_nothing_is_read_or_written(client, review_file):
    token = client.headers.pop("Authorization").removeprefix("Bearer ")
    assert client.address.endswith(f"/?token={token}")
    assert "set-cookie" not in client.get(client.address).headers
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é".encode()}):
        for path in ("/api/models", "/api/lines?word=cat", "/api/review", "/api/openapi.json"):
            assert client.get(path, headers=headers).status_code == 401
        for path in ("/api/decide", "/api/restore", "/api/keep"):
            assert client.post(path, json=DECISION, headers=headers).status_code == 401
    assert not review_file.exists()


def test_each_server_has_its_own_token_and_names(start):
    client, other = start(server={"allow_host": ["words.test"]}), start()
    assert client.get("/api/models", headers={"Host": "words.test"}).status_code == 200
    assert client.get("/api/models", headers={"Host": "other.test"}).status_code == 403
    assert client.get("/api/models", headers=other.headers).status_code == 401
