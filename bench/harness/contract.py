"""Calls named as the proto files name them, encoded for HTTP or gRPC."""

import functools
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlencode

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory  # type: ignore[import]

from harness.processes import ROOT, run, scratch_folder

PACKAGE = "laisee.v1"
BACKEND = 0


class Call(NamedTuple):
    rpc: str
    # The player, or BACKEND.
    user: int
    # As in JSON: flattened, and without the player.
    fields: Mapping[str, object] = {}
    device: str = ""


@dataclass(frozen=True)
class Rpc:
    grpc_path: str
    request_type: Any
    # The message that holds each flattened field.
    parents: dict[str, str]
    http_method: str
    http_path: str
    path_fields: list[str]

    def http(self, call: Call, bearer: str) -> bytes:
        rest = dict(call.fields)
        path = self.http_path.format_map({name: rest.pop(name) for name in self.path_fields})
        headers = f"Host: localhost\r\nAuthorization: Bearer {bearer}\r\n"
        if call.device:
            headers += f"X-Device-Id: {call.device}\r\n"
        body = ""
        if self.http_method != "GET":
            body = json.dumps(rest)
            headers += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
        elif rest:
            path += "?" + urlencode(rest)
        return f"{self.http_method} {path} HTTP/1.1\r\n{headers}\r\n{body}".encode()

    def grpc(self, call: Call, bearer: str) -> bytes:
        request = self.request_type()
        if call.user != BACKEND:
            request.player.user_id, request.player.device_id = call.user, call.device
        for name, value in call.fields.items():
            setattr(getattr(request, self.parents[name]) if name in self.parents else request, name, value)
        return f"{self.grpc_path}\n{bearer}\n".encode() + bytes(request.SerializeToString())


@functools.cache
def rpcs() -> dict[str, Rpc]:
    with scratch_folder() as folder:
        run(["protoc", f"--proto_path={ROOT / 'proto'}", "--include_imports", f"--descriptor_set_out={folder / 'set'}",
             *ROOT.glob("proto/laisee/v1/*.proto")])
        files = descriptor_pb2.FileDescriptorSet.FromString((folder / "set").read_bytes()).file
    pool: Any = descriptor_pool.DescriptorPool()
    for file in files:
        pool.Add(file)
    factory: Any = message_factory.MessageFactory(pool)

    def option(owner: Any, name: str) -> Any:
        """Only this pool's classes know laisee's options."""
        extension = pool.FindExtensionByName(f"{PACKAGE}.{name}")
        options = factory.GetPrototype(extension.containing_type).FromString(owner.GetOptions().SerializeToString())
        return options.Extensions[extension]

    def describe(method: Any) -> Rpc:
        http_method, path = option(method, "operation").route[0].split()
        parents = {inner.name: field.name for field in method.input_type.fields
                   if option(field, "rule").flatten and field.name != "player" for inner in field.message_type.fields}
        return Rpc(f"/{method.containing_service.full_name}/{method.name}", factory.GetPrototype(method.input_type),
                   parents, http_method, path, re.findall(r"{(\w+)}", path))

    return {method.name: describe(method) for file in files
            for service in pool.FindFileByName(file.name).services_by_name.values() for method in service.methods}
