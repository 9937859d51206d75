"""The back ends that run the models, each in a child process. A chat back end implements `protocols.ChatModel`."""
