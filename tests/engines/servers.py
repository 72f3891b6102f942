"""Solr and OpenSearch on loopback, with the configuration that docs/engines.md prints. bench/engines.py uses them too.

Each takes the folder of a conda environment that holds the engine and its Java.
"""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

MANUAL = Path(__file__).parents[2] / "docs" / "engines.md"
LOOPBACK = "127.0.0.1"
_OPERATOR = re.compile(r'[-+!(){}\[\]^"~*?:\\/&|]')  # of Solr's query syntax
_JAVA_OPTIONS = "-XX:TieredStopAtLevel=1"  # starts in half the CPU time


def printed(language):
    """The manual's first block in a language."""
    return re.search(rf"(?s)```{language}\n(.*?)```", MANUAL.read_text("utf-8"))[1]


def _free_port():
    with socket.socket() as unused:
        unused.bind((LOOPBACK, 0))
        return unused.getsockname()[1]


@contextmanager
def _serving(command, folder, variables, port, ready, **process_options):
    """A client of the server that `command` starts, once it answers at the path `ready`."""
    log = folder / "output.txt"
    with log.open("wb") as output:
        server = subprocess.Popen(
            list(map(str, command)),
            env={"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"}
            | {name: str(value) for name, value in variables.items()},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            **process_options,
        )
    try:
        with httpx.Client(base_url=f"http://{LOOPBACK}:{port}", timeout=300, trust_env=False) as client:
            deadline = time.monotonic() + 300
            while True:
                with suppress(httpx.TransportError):
                    if client.get(ready).is_success:
                        break
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{log.read_text()[-3000:]}")
                time.sleep(0.5)
            yield client
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def _answer(response):
    assert response.is_success, response.text[:2000]
    return response.json()


class Solr:
    format = "solr"

    @classmethod
    @contextmanager
    def running(cls, prefix):
        with tempfile.TemporaryDirectory() as name:
            folder, port = Path(name), _free_port()
            (folder / "home").mkdir()
            # --force lets root run it, as in CI.
            command = [prefix / "bin/solr", "start", "-f", "--user-managed", "--force", "-m", "512m"]
            variables = {
                "JAVA_HOME": prefix / "lib/jvm",
                "SOLR_HOME": folder / "home",
                "SOLR_HOST_BIND": LOOPBACK,
                "SOLR_LOGS_DIR": folder / "logs",
                "SOLR_PID_DIR": folder,
                "SOLR_OPTS": _JAVA_OPTIONS,
                "STOP_PORT": _free_port(),
            }
            command += ["--host", LOOPBACK, "-p", port]
            with _serving(command, folder, variables, port, "/solr/admin/cores") as client:
                yield cls(client, folder / "home")

    def __init__(self, client, home):
        self.client, self.home = client, home

    def index(self, name, documents):
        """A new index of `{id: text}`, with no rules."""
        conf = self.home / name / "conf"
        conf.mkdir(parents=True)
        (conf / "solrconfig.xml").write_text(
            '<config><luceneMatchVersion>10.3</luceneMatchVersion><schemaFactory class="ClassicIndexSchemaFactory"/>'
            '<requestHandler name="/select" class="solr.SearchHandler"/></config>'
        )
        self._configure(name, "")
        _answer(self.client.get("/solr/admin/cores", params={"action": "CREATE", "name": name}))
        rows = [{"id": key, "text": text} for key, text in documents.items()]
        _answer(self.client.post(f"/solr/{name}/update?commit=true", json=rows))

    def _configure(self, name, rules):
        conf = self.home / name / "conf"
        (conf / "synonyms.txt").write_text(rules, "utf-8")
        (conf / "schema.xml").write_text(
            '<schema name="test" version="1.7"><uniqueKey>id</uniqueKey>'
            '<fieldType name="string" class="solr.StrField"/><field name="id" type="string"/>'
            f"{printed('xml')}</schema>"
        )

    def load(self, name, rules):
        self._configure(name, rules)
        _answer(self.client.get("/solr/admin/cores", params={"action": "RELOAD", "core": name}))

    def search(self, name, query, k=10):
        """`{id: score}`, best first."""
        parameters = dict(httpx.QueryParams(printed("http").split("?")[1].strip()))
        parameters |= {"q": _OPERATOR.sub(r"\\\g<0>", query.lower()), "rows": k, "fl": "id,score"}
        found = _answer(self.client.post(f"/solr/{name}/select", data=parameters))
        return {document["id"]: document["score"] for document in found["response"]["docs"]}


class OpenSearch:
    format = "opensearch"

    @classmethod
    @contextmanager
    def running(cls, prefix):
        with tempfile.TemporaryDirectory() as name:
            # It writes into its own folder, and must not run as root. So it gets a copy, which `nobody` can own.
            folder, port = Path(name), _free_port()
            unused = shutil.ignore_patterns("ingest-geoip", "transport-grpc", "jmods", "include", "share")
            copy = shutil.copytree(prefix, folder / "copy", symlinks=True, ignore=unused)
            home = copy / "libexec/opensearch"
            (home / "plugins").mkdir(exist_ok=True)
            account = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.getuid() == 0 else {}
            if account:
                subprocess.run(["chown", "-hR", "nobody", folder], check=True)
            settings = {
                "network.host": LOOPBACK,
                "http.port": port,
                "transport.port": _free_port(),
                "discovery.type": "single-node",
                "cluster.routing.allocation.disk.threshold_enabled": "false",
            }
            command = [home / "bin/opensearch", *(f"-E{key}={value}" for key, value in settings.items())]
            variables = {
                "OPENSEARCH_JAVA_HOME": copy / "lib/jvm",
                "OPENSEARCH_JAVA_OPTS": f"-Xms512m -Xmx512m {_JAVA_OPTIONS}",
                "OPENSEARCH_TMPDIR": folder,
            }
            with _serving(command, folder, variables, port, "/_cluster/health", **account) as client:
                yield cls(client, home / "config" / "synonyms.txt")

    def __init__(self, client, file):
        self.client, self.file = client, file

    def _write(self, rules):
        self.file.write_text(rules, "utf-8")
        self.file.chmod(0o644)

    def index(self, name, documents):
        self._write("")
        _answer(self.client.put(f"/{name}", json=json.loads(printed("json"))))
        rows = (row for key, text in documents.items() for row in ({"index": {"_id": key}}, {"text": text}))
        body = "".join(f"{json.dumps(row)}\n" for row in rows)
        headers = {"content-type": "application/x-ndjson"}
        assert not _answer(self.client.post(f"/{name}/_bulk?refresh", content=body, headers=headers))[
            "errors"
        ]

    def load(self, name, rules):
        _answer(self.client.post(f"/{name}/_close"))
        self._write(rules)
        _answer(self.client.post(f"/{name}/_open"))

    def search(self, name, query, k=10):
        body = json.loads(printed("jsonc"))
        body["query"]["match"]["text"]["query"] = query
        found = _answer(self.client.post(f"/{name}/_search", json=body | {"size": k, "_source": False}))
        return {hit["_id"]: hit["_score"] for hit in found["hits"]["hits"]}
