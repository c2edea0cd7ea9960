"""Text to speech, by ElevenLabs."""

from urllib.parse import quote

import httpx2

from lucy.config import Settings
from lucy.conversation import Json
from lucy.tone.voice import voice_settings

SECONDS = 20
DOLLARS_A_CHARACTER = 0.0003
"""At the dearest plan's rate for use beyond its quota."""


class NoVoice(Exception):
    code = "The account has no voice. Add one at ElevenLabs, or set ELEVENLABS_VOICE_ID."


def speak(text: str, style: str, settings: Settings) -> bytes:
    """The text spoken in a style, as an MP3. Raises `httpx2.HTTPError` or `NoVoice`."""
    url = settings.voice_url.rstrip("/")
    voice = settings.voice_id or _first_voice(url, settings.voice_key)
    response = httpx2.post(
        f"{url}/v1/text-to-speech/{quote(voice, safe='')}",
        headers={"xi-api-key": settings.voice_key},
        json={
            "text": text,
            "model_id": "eleven_multilingual_v2",
            "voice_settings": voice_settings(style, settings),
        },
        timeout=SECONDS,
    )
    return response.raise_for_status().content


def _first_voice(url: str, key: str) -> str:
    """The id of the first voice added to the account. ElevenLabs retires its default voices.

    A clone is passed over: it is some person's voice, and only a setting may choose that.
    """
    asked = {"voice_type": "non-default", "sort": "created_at_unix", "sort_direction": "asc"}
    response = httpx2.get(
        f"{url}/v2/voices", params=asked, headers={"xi-api-key": key}, timeout=SECONDS
    )
    try:
        voices = response.raise_for_status().json()["voices"]
        return str(next(each for each in voices if not _is_a_clone(each))["voice_id"])
    except (LookupError, StopIteration, TypeError, ValueError):
        raise NoVoice from None


def _is_a_clone(voice: Json) -> bool:
    return voice["category"] in ("cloned", "professional") and voice.get("is_owner") is not False
