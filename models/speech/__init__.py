"""Speech to text: Silero finds the phrases, and Whisper transcribes them, both under ONNX Runtime."""
