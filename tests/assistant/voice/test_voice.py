"""Speech to text with a real Whisper, and the real capture path."""

import json
import os
import time
import wave
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import numpy as np
import psutil
import pytest

from assistant.errors import InputError, ModelError
from assistant.voice import microphone, speaking, transcribing
from assistant.voice.microphone import Microphone
from assistant.voice.transcribing import Transcriber
from models.errors import SoundError
from models.protocols import SAMPLE_RATE
from models.speech.phrases import LONGEST_PHRASE, PhraseFinder
from tests.sound import spoken
from tests.support import say
from tools.benchmarks.speech import samples_of, write_wav
from ui.cli.main import main

MORNING, EVENING = "I went to the market this morning.", "We will have dinner with the children."


def transcribed(path):
    return Transcriber().transcribe(path, lambda *_: None, Event())


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_transcribe_prints_the_words_and_stores_nothing(speech_model, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TUCKAWAY_HOME", str(tmp_path / "home"))
    assert main(["transcribe", str(spoken(tmp_path / "Sprachnotiz ü.mp3", MORNING)), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert "this morning" in result["text"] and result["language"] == "en" and not (tmp_path / "home").exists()


def test_a_stereo_file_at_another_rate_gives_the_same_words(speech_model, tmp_path):
    samples = samples_of(spoken(tmp_path / "a.wav", MORNING))
    with wave.open(str(tmp_path / "b.wav"), "wb") as file:
        file.setparams((2, 4, 3 * SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((np.repeat(samples, 6) * 2**30).astype("<i4").tobytes())
    assert "this morning" in transcribed(tmp_path / "b.wav").text


@pytest.mark.parametrize("loudness", [0, 0.2])
def test_silence_and_noise_give_no_words(speech_model, tmp_path, loudness):
    sound = np.random.default_rng(0).normal(0, loudness, 20 * SAMPLE_RATE)
    assert transcribed(write_wav(tmp_path / "a.wav", [sound])) == ("", None, "")


def test_a_file_that_breaks_off_keeps_its_words_and_says_so(speech_model, tmp_path):
    speech = samples_of(spoken(tmp_path / "a.wav", MORNING))
    path = write_wav(tmp_path / "cut.wav", [speech, 0 * speech, speech, speech])
    path.write_bytes(path.read_bytes()[: 3 * len(speech)])
    text, _, failure = transcribed(path)
    assert "this morning" in text and "cut.wav is damaged after" in failure


def test_bad_files_and_a_missing_model_each_get_their_reason(speech_model, tmp_path):
    (tmp_path / "memo.wav").write_text("Not a recording.")
    with pytest.raises(SoundError, match="is not a WAV, FLAC or MP3"):
        transcribed(tmp_path / "memo.wav")
    with pytest.raises(InputError, match="no file"):
        transcribed(tmp_path / "gone.wav")
    with pytest.raises(ModelError, match="setup --voice"):
        Transcriber(tmp_path / "models").transcribe(tmp_path / "memo.wav", lambda *_: None, Event())


def test_phrases_are_the_same_however_the_sound_arrives(speech_model, tmp_path):
    sound = samples_of(spoken(tmp_path / "a.wav", f'{MORNING}<break time="2s"/>{f"{EVENING[:-1]} and " * 18}'))
    whole, finder = PhraseFinder().add(sound, is_last=True), PhraseFinder()
    blocks = np.split(sound, np.sort(np.random.default_rng(1).integers(0, len(sound), 300)))
    in_blocks = [each for block in blocks for each in finder.add(block, is_last=block is blocks[-1])]
    assert list(map(len, in_blocks)) == list(map(len, whole)) and len(whole) == 3
    assert max(map(len, whole)) <= LONGEST_PHRASE


@pytest.mark.linux
def test_words_come_at_each_pause_and_stay_when_the_microphone_goes(speech_model, room, tmp_path, monkeypatch):
    monkeypatch.setattr(transcribing, "_IDLE_S", 0)
    heard, before = [], set(psutil.Process().children())
    with closing(Transcriber()) as transcriber, ThreadPoolExecutor() as threads:
        phrases = transcriber.dictate(Microphone(), "", Event(), until_a_pause=False)
        dictation = threads.submit(lambda: [heard.append(each) for each in phrases])
        wait_until(room.is_recorded)
        room.play(spoken(tmp_path / "a.wav", MORNING)).wait()
        wait_until(lambda: heard)
        room.play(spoken(tmp_path / "b.wav", EVENING)).wait()
        room.unplug()
        assert str(dictation.exception()) == microphone.UNPLUGGED
        assert "this morning" in heard[0] and "dinner" in heard[1]
        wait_until(lambda: set(psutil.Process().children()) <= before)  # Its memory is given back.


@pytest.mark.linux
def test_a_muted_microphone_and_a_missing_one_are_named(room):
    muted = Microphone()
    muted.open()
    samples = []
    wait_until(lambda: samples.extend(muted.take()[0]) or len(samples) > 2 * SAMPLE_RATE)
    muted.close()
    wait_until(lambda: muted.take()[1])
    assert muted.failure == microphone.NO_SOUND and not room.is_recorded()
    if not os.path.exists("/dev/snd"):  # Otherwise the computer's own microphone would be opened.
        room.unplug()
        (missing := Microphone()).open()
        wait_until(lambda: missing.take()[1])
        assert missing.failure == microphone.NO_MICROPHONE


def test_dictation_is_told_the_names_of_the_users_people(judged, monkeypatch):
    say(judged, "My sister Siobhan lives in Cork.")
    monkeypatch.setattr(judged.transcriber, "dictate", lambda microphone, names, *_, **__: [names])
    assert list(judged.dictate(Microphone(), Event())) == ["Siobhan."]


@pytest.mark.linux
def test_the_systems_voice_is_heard_and_takes_no_commands_from_the_text(speech_model, room, monkeypatch):
    monkeypatch.setattr(speaking.shutil, "which", lambda name: name == "espeak-ng")  # Not the developer's own server.
    (listening := Microphone()).open()
    wait_until(room.is_recorded)
    speaking.speak("[[ h@l'oU ]] <audio src='x'> Good morning to you all", Event())
    listening.close()
    wait_until(lambda: not room.is_recorded())
    assert sum(map(len, PhraseFinder().add(listening.take()[0], is_last=True))) > 3 * SAMPLE_RATE
