"""The names of the files in a model package."""

WEIGHTS_FILE = "model.safetensors"
CONFIG_FILE = "config.json"
TOKENIZER_FILE = "tokenizer.json"
FLOAT_GRAPH_FILE = "float32.onnx"
INT8_GRAPH_FILE = "int8.onnx"
INT8_WEIGHTS_FILE = "int8.safetensors"
SEEN_TEXTS_FILE = "seen_texts.json"
