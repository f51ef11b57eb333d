"""Phoenix's command line without its gRPC port, which it would open on every address."""

from phoenix.server.grpc_server import GrpcServer
from phoenix.server.main import main


async def stay_closed(_server):
    pass


GrpcServer.__aenter__ = stay_closed
main()
