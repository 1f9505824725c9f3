"""Playing the browser's part."""

import json


def exchange(view, message, buffers=()):
    """The replies to a message, each with its buffers, as they would arrive."""
    replies = []
    view.send = lambda reply, buffers=(): replies.append(
        (json.loads(json.dumps(reply, allow_nan=False)), buffers)
    )
    try:
        view._handle_custom_msg(message, list(buffers))
    finally:
        del view.send
    return [(reply, pieces) for reply, pieces in replies if "id" in reply]


def ask(view, kind, /, **arguments):
    """The reply to a request: its "id", and its "result" or "error"."""
    ((reply, _),) = exchange(view, {"id": "a", "kind": kind, "arguments": arguments})
    return reply


def fetch(view, kind, /, **arguments):
    """The bytes of the download that a request offers."""
    offer = ask(view, kind, **arguments)
    assert "result" in offer, offer
    pull = {"id": "a", "kind": "transfer.pull", "arguments": {"token": offer["result"]["token"]}}
    content = b""
    while True:
        ((reply, pieces),) = exchange(view, pull)
        assert "result" in reply, reply
        if not pieces:
            return content
        content += b"".join(pieces)


def upload(view, kind, name, content):
    """The reply to a request that is given a file."""
    token = ask(view, "transfer.expect", name=name, size=len(content))["result"]
    for start in range(0, len(content), 1 << 20):
        push = {"id": "a", "kind": "transfer.push", "arguments": {"token": token}}
        exchange(view, push, [content[start : start + (1 << 20)]])
    return ask(view, kind, file=token)


def finished(view, kind, /, **arguments):
    """The result of a request that runs as a job."""
    reply = ask(view, kind, **arguments)
    while "ticket" in reply.get("result", {}):
        reply = ask(view, "job.poll", ticket=reply["result"]["ticket"])
    assert "result" in reply, reply
    return reply["result"]["done"]
