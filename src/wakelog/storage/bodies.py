"""Compresses an event's JSON for the hot store.

One event is too short to compress alone, so zstd is primed with the text that events share. The primer is
written out rather than trained, because a trained one would keep users' text beyond any erasure.
It is part of the stored format: a new primer needs a migration.
"""

import threading

import zstandard

_PRIMER = (
    b'"type":"agent.hired","type":"deployment.completed","environment":"production","commit":"'
    b'"type":"credential.accessed","credential":"vault/","type":"budget.soft_breach","limit_usd":,"spent_usd":'
    b'"type":"lifecycle.compactify","lifecycle.memory_index","lifecycle.error","error":"timeout","imported":true'
    b'"type":"delegation.cross_team","intra_team","human_handoff","payload":{"to":"","to_team":"","reason":"'
    b'"type":"approval.requested","status":"requested","approval.answered","status":"approved","denied",'
    b'"payload":{"approval":"","amount_usd":,"category":"approval","audit":,"sensitive":true,'
    b' the and for with was after before from that this request customer review update checked found sent '
    b'waiting tests deploy invoice draft branch change report data page email order payment retry error '
    b'passed merged ticket summary plan account config release schema reply schedule '
    b'"trigger":"scheduled_task","user_message","forum_post","manual","custom_event","assistant_message",'
    b'"wake_cycle":1,"conversation":"chat_","payload":{"source":"","type":"lifecycle.wake","status":"wake",'
    b'"type":"lifecycle.sleep","status":"sleep","subject":{"kind":"agent","id":""},"category":"lifecycle",'
    b'"usage":{"model":"","input_tokens":,"cached_tokens":,"output_tokens":,"cost_usd":0.0},'
    b'"payload":{"tool_calls":[{"tool":"search","ms":1},{"tool":"read_file","ms":}]},"type":"run.ended",'
    b'"type":"run.started","status":"started","category":"run","type":"task.failed","status":"failed",'
    b'"type":"task.created","status":"created","actor":{"kind":"human","id":"","actor":{"kind":"system","id":"'
    b'"payload":{"duration_ms":,"checkpoint":"https://"},"type":"task.started","status":"started","actor":'
    b'"reporter":"wakelog","reporter":"member:","reporter":"service:","archived":false,"imported":true}'
    b'{"agent":"","team":"","task":"task_","task_title":"","run":"run_","note":"","id":"","time":"2027-01-01T'
    b'Z","type":"task.completed","status":"completed","actor":{"kind":"agent","id":""},"subject":{"kind":"task",'
    b'"id":"task_"},"category":"task","reporter":"agent:","received":"2026-12-0T00:00:00.000Z","seq":1,'
    b'"archived":false}'
)  # fmt: skip


class _Codec(threading.local):
    def __init__(self) -> None:
        primer = zstandard.ZstdCompressionDict(_PRIMER, dict_type=zstandard.DICT_TYPE_RAWCONTENT)
        self.compress = zstandard.ZstdCompressor(level=1, dict_data=primer, write_dict_id=False).compress
        self.decompress = zstandard.ZstdDecompressor(dict_data=primer).decompress


_codec = _Codec()


def pack(json: bytes) -> bytes:
    return _codec.compress(json)


def unpack(body: bytes) -> bytes:
    return _codec.decompress(body)
