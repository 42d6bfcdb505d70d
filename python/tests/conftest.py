import os

# Before Beam is imported: conda-forge's native protobuf corrupts Beam's messages.
os.environ["PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"] = "python"
