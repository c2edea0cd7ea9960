"""llama.cpp's own server. A worker process imports this, and starts the server by doing so."""

import os

import xllamacpp

_options = xllamacpp.CommonParams()
_options.model.path = os.environ["MODEL_FILE"]
_options.hostnames, _options.port = [os.environ["MODEL_HOST"]], int(os.environ["MODEL_PORT"])
_options.api_keys = [os.environ["MODEL_KEY"]]
_options.n_ctx = int(os.environ["MODEL_CONTEXT"])
_options.n_parallel = 1  # Every request then finds the system prompt already read.
_options.sampling.temp = 0  # So small a model is at its best on the likeliest word.
_options.cache_ram_mib = 512  # For the prompts that side calls push aside. The default is 8 GB.
_options.ui = False
_options.verbosity = 1
_server = xllamacpp.Server(_options)


def handler(_event: object, _context: object) -> str:
    return str(_server.listening_address)
