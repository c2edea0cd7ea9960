"""What the model can call, a file per family. Schema, risk and wording stand together."""
