"""A tiny transformer with random weights, and a hub on loopback that serves it."""

import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from string import ascii_lowercase, digits

import pytest

from helpers import write

COMMIT = "c0ffee" + "0" * 34


@pytest.fixture(scope="session")
def transformer(tmp_path_factory):
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("sources") / "tiny"
    letters = [*ascii_lowercase, *digits, "H"]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "verb", "noun", "adj", *letters]
    tokens += [f"##{letter}" for letter in letters]
    ids = {token: number for number, token in enumerate(tokens)}
    BertTokenizer(ids, do_lower_case=False).save_pretrained(folder / "plain")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=2, **sizes)
    BertModel(config).save_pretrained(folder / "plain")
    SentenceTransformer(str(folder / "plain"), device="cpu").save(str(folder / "model"))
    write(folder / "model/README.md", "---\r\ntags:\r\n- a\r\nlicense: cc-by-4.0\r\n---\r\n# Tiny")
    return folder / "model"


class Hub(BaseHTTPRequestHandler):
    """Answers as the hub does for the model `our/tiny`, and refuses the others in several ways."""

    def do_GET(self):
        self.server.requests.append((self.path, self.headers["User-Agent"]))
        path, files = self.path.partition("?")[0], self.server.files
        if "our/gated" in path:
            self.answer(403, b"", {"X-Error-Code": "GatedRepo"})
        elif "our/busy" in path:
            self.answer(403, b"", {})
        elif "our/tiny" not in path:
            self.answer(404, b"", {"X-Error-Code": "RepoNotFound"})
        elif "/tree/" in path:
            listing = [
                {"type": "file", "path": name, "size": len(data), "oid": digest(data)}
                for name, data in files.items()
            ]
            self.answer(200, json.dumps(listing).encode(), {})
        elif path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in files]
            info = {"id": "our/tiny", "sha": COMMIT, "siblings": siblings}
            self.answer(200, json.dumps(info).encode(), {})
        else:
            data = files[path.split(f"/{COMMIT}/")[1]]
            self.answer(200, data, {"ETag": f'"{digest(data)}"', "X-Repo-Commit": COMMIT})

    do_HEAD = do_GET

    def answer(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def digest(data):
    return hashlib.sha1(data).hexdigest()


@pytest.fixture
def hub(transformer, workspace):
    """The server, with the `environment` in which a command takes it for the hub."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        files = [file for file in transformer.rglob("*") if file.is_file()]
        server.files = {
            file.relative_to(transformer).as_posix(): file.read_bytes() for file in files
        }
        server.files |= {"modeling.py": b"raise SystemExit", "pytorch_model.bin": b"a pickle"}
        server.requests, server.commit = [], COMMIT
        server.environment = {
            name: value for name, value in os.environ.items() if not name.startswith("HF_")
        } | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(workspace / "hub"),
            "CTXOPT_CACHE": str(workspace / "cache"),
            "NO_PROXY": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
